"""Matrices in the formats that SciPy and h5py read: ``.npz`` and MATLAB."""

import io
import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse

from cdcore._core.graph_data import GraphData
from cdcore._inputs.checks import check_weight_name
from cdcore._inputs.matrices import IF_RECTANGULAR, from_biadjacency, from_dense, from_sparse
from cdcore._utils.extras import import_extra
from cdcore.io._options import MAX_DEPTH, Options, check_declared
from cdcore.io._text.source import as_faults, quote

USUAL_NAMES = {"a", "adj", "adjacency", "network", "w"}
NUMERIC_CLASSES = re.compile(r"double|single|logical|u?int\d+")
MAX_COMPRESSION = 10_000  # bytes of an HDF5 dataset for each byte of the file


def parse_npz(data: bytes, options: Options) -> GraphData:
    """Return the graph in a file from ``scipy.sparse.save_npz``. Nothing is unpickled."""
    with as_faults("a sparse matrix from SciPy"):
        matrix = scipy.sparse.load_npz(io.BytesIO(data))
    return _from_matrix(matrix, options, 0)


def parse_mat(data: bytes, options: Options) -> GraphData:
    """Return the graph in a MATLAB file. Vectors with an entry for each node are attributes."""
    if data.startswith(b"MATLAB 7.3"):
        h5py = import_extra("h5py", "MATLAB 7.3")
        with as_faults("a MATLAB file"), h5py.File(io.BytesIO(data)) as file:
            arrays = {name: _from_hdf5(item, len(data)) for name, item in _hdf5_variables(file)}
    else:
        stream: Any = io.BytesIO(data)
        with as_faults("a MATLAB file"):
            arrays = dict(_variables(scipy.io.loadmat(stream, simplify_cells=True, spmatrix=False)))
    arrays = {name: each for name, each in arrays.items() if each.dtype.kind in "biuf"}
    name = _choose_variable(arrays, options.variable, bool(options.rules.bipartite))
    graph_data = _from_matrix(arrays[name], options, 1)
    attributes = {key: each for key, each in arrays.items() if each.shape == (graph_data.n_nodes,)}
    return graph_data._replace(attributes=attributes).with_info(variable=name)


def _variables(struct: Mapping[str, Any], path: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    """Yield the arrays that SciPy has loaded, those in structs under dotted names."""
    _check_depth(path)
    for name, value in struct.items():
        if isinstance(value, dict):
            yield from _variables(value, (*path, name))
        elif hasattr(value, "dtype"):
            yield ".".join((*path, name)), value


def _hdf5_variables(group: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    """Yield the real arrays of a MATLAB 7.3 file, unread, those in structs under dotted names."""
    _check_depth(path)
    for name in group:
        is_link = type(group.get(name, getlink=True)).__name__ != "HardLink"
        if is_link or name.startswith("#"):  # "#refs#" holds the contents of cells
            continue
        item = group[name]
        if isinstance(item, Mapping) and "MATLAB_sparse" not in group[name].attrs:
            yield from _hdf5_variables(item, (*path, name))
        elif _is_real(item):
            yield ".".join((*path, name)), item


def _check_depth(path: tuple[str, ...]) -> None:
    if len(path) > MAX_DEPTH:
        raise ValueError(f"structs are nested more than {MAX_DEPTH} deep")


def _is_real(item: Any) -> bool:
    """Go by MATLAB's class: text, objects and the shapes of empty arrays are stored as integers."""
    matlab_class = np.asarray(item.attrs.get("MATLAB_class", "double")).astype(str).item()
    if not NUMERIC_CLASSES.fullmatch(matlab_class) or item.attrs.get("MATLAB_empty", 0):
        return False
    values = item.get("data") if isinstance(item, Mapping) else item
    return values is None or values.dtype.kind in "biuf"


def _from_hdf5(item: Any, n_bytes: int) -> Any:
    """Read a MATLAB 7.3 array, which is stored by columns."""

    def load(dataset: Any) -> Any:
        if dataset.external or dataset.is_virtual or dataset.nbytes > MAX_COMPRESSION * n_bytes:
            raise ValueError(f"{dataset.name} declares data that the file does not hold")
        return dataset[()]

    if not isinstance(item, Mapping):
        return np.squeeze(load(item).T)
    starts, n_rows = load(item["jc"]), int(item.attrs["MATLAB_sparse"])  # type: ignore[attr-defined]
    values, rows = (load(item[key]) if key in item else np.zeros(0, int) for key in ("data", "ir"))
    return scipy.sparse.csc_array((values, rows, starts), shape=(n_rows, len(starts) - 1))


def _choose_variable(arrays: dict[str, Any], asked: str | None, bipartite: bool) -> str:
    matrices = [name for name, each in arrays.items() if each.ndim == 2]
    fitting = [name for name in matrices if bipartite or len(set(arrays[name].shape)) == 1]
    usual = [name for name in fitting if name.rpartition(".")[2].lower() in USUAL_NAMES]
    candidates = usual or fitting
    if asked is None and len(candidates) == 1:
        return candidates[0]
    if asked in matrices:
        return asked
    shape = "" if bipartite else "square "
    if not fitting:
        advice = f". {IF_RECTANGULAR}" if matrices else ""
        raise ValueError(f"it holds no {shape}matrix of real numbers{advice}")
    raise ValueError(f"its {shape}matrices are {quote(fitting)}; name one with variable=")


def _from_matrix(matrix: Any, options: Options, first_name: int) -> GraphData:
    check_weight_name(options.weight)
    is_sparse = scipy.sparse.issparse(matrix)
    check_declared(max(matrix.shape), matrix.data.size if is_sparse else matrix.size)
    names, other_side = (first_name + np.arange(matrix.shape[axis]) for axis in (0, -1))
    if options.rules.bipartite:
        ids = names, other_side
        return from_biadjacency(matrix, options.weight is not None, options.rules, ids)
    build = from_sparse if is_sparse else from_dense
    return build(matrix, options.weight is not None, options.rules, names)
