# What the kernels know of a cdcore._core.objectives.Objective.

from csr cimport doubles_of


cdef struct NullModel:
    const double* node_weights  # a row for each node
    Py_ssize_t n_nodes, n_columns
    double resolution
    double volume               # the graph's summed degree, 2m
    const double* parameters    # any further numbers, which the objective's header explains
    bint is_signed              # whether edges can weigh less than 0
    double* total_inner         # inside all communities; only under a `nonlinear_t`

    # The objective's `configure` sets these.
    double full_score           # the score of all of a node's weight
    double weight_scale         # from a node weight to the integers that communities sum


cdef inline NullModel null_model_of(objective, double volume) except *:
    """The objective must outlive the result."""
    weights = objective.node_weights
    return NullModel(
        doubles_of(weights), len(weights), weights.shape[1] if weights.ndim == 2 else 1,
        objective.resolution, volume, doubles_of(objective.parameters), objective.is_signed,
        NULL, 0, 0,
    )
