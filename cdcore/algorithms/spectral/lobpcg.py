"""The locally optimal block preconditioned conjugate gradient method (LOBPCG; Knyazev 2001).

The basis is ``[X, W, P]``: the Ritz vectors, their preconditioned residuals, and the previous
search directions. Rayleigh-Ritz on it gives the next ``X`` and ``P``.
"""

import numpy as np

from cdcore.algorithms.spectral.convergence import ROUNDING_LEVEL
from cdcore.algorithms.spectral.preconditioner import Preconditioner
from cdcore.algorithms.spectral.rayleigh_ritz import Subspace

MAX_ITERATIONS = 300


def lobpcg(subspace: Subspace) -> bool:
    """Iterate from a subspace's Ritz pairs until they converge, and tell whether they did."""
    width, n_wanted, norm = subspace.width, subspace.n_wanted, subspace.bounds.norm
    min_shift = ROUNDING_LEVEL / 10 * norm
    preconditioner = None
    errors = []
    for _ in range(MAX_ITERATIONS):
        # Without a shift, nearly disconnected parts would dominate every preconditioned residual.
        # It must stay well below the wanted eigenvalues, whose estimates fall as they converge.
        last_wanted = subspace.values[n_wanted - 1]
        if preconditioner is None or preconditioner.shift > max(last_wanted / 10, 10 * min_shift):
            preconditioner = _factorize(subspace, max(last_wanted / 1e6, min_shift))
        residuals = subspace.residuals[:, :width]
        preconditioned = preconditioner.matmat(residuals, subspace.basis[:, width : 2 * width])

        # r' M^-1 r estimates an eigenvalue's error, to which high frequencies in r add little.
        errors.append(
            np.einsum("ij,ij->j", residuals[:, :n_wanted], preconditioned[:, :n_wanted]).max()
        )
        # That holds for a Rayleigh quotient. From a nearly dependent basis, a Ritz value can differ
        # from its vector's quotient by x' r, which the estimate would square.
        drifts = np.einsum("ij,ij->j", residuals[:, :n_wanted], subspace.basis[:, :n_wanted])
        are_quotients = np.abs(drifts).max() <= subspace.threshold
        del residuals  # a view would keep the array alive through the next factorization
        threshold = subspace.tolerance**2 * float(last_wanted)
        has_stalled = len(errors) > 2 and errors[-1] > errors[-3] / 2
        if has_stalled:  # accept an error at the level of rounding
            threshold = max(threshold, 1e-15 * norm)
        if (errors[-1] <= threshold and are_quotients) or subspace.rayleigh_ritz():
            return True
    return False


def _factorize(subspace: Subspace, shift: float) -> Preconditioner:
    """Widen the basis to three blocks if it has only one, and build a preconditioner.

    Memory peaks during the factorization. So the residuals are kept in the block ``W`` meanwhile,
    and their own array is freed.
    """
    n_nodes, width = len(subspace.basis), subspace.width
    if subspace.basis.shape[1] == width:
        subspace.basis = np.hstack((subspace.basis, np.broadcast_to(0.0, (n_nodes, 2 * width))))
    saved = subspace.basis[:, width : 2 * width]
    saved[:] = subspace.residuals[:, :width]
    subspace.residuals = np.empty((0, 0))
    preconditioner = Preconditioner(subspace.operator, subspace.random, shift)
    subspace.residuals = np.empty(subspace.basis.shape)
    subspace.residuals[:, :width] = saved
    return preconditioner
