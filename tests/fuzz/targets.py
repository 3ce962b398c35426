"""Any bytes must give a sound graph, on which a method runs, or else an error that we raise."""

import pickle
import tempfile
from contextlib import suppress
from functools import partial
from importlib import import_module
from itertools import combinations
from pathlib import Path
from unittest.mock import patch

import numpy as np
import scipy.sparse

import cdcore
from cdcore.algorithms import METHODS, SPECTRAL
from cdcore.algorithms.embedding import spectral_embedding
from cdcore.algorithms.recursive_split import split_until_small
from cdcore.algorithms.spectral import solver
from cdcore.graph import csr_of
from cdcore.io.formats import FORMATS


def split_twice(graph):
    options = {"initial": None, "resolution": 1, "objective": "modularity", "iterations": 1}
    levels = split_until_small(
        cdcore.Graph(graph, directed=False, bipartite=False), 3, seed=0, **options
    )
    return [len(nodes) for nodes, _ in levels]


def embed(graph, method):
    """Solve even a small graph by rounds. Eigenvalues that lie too close may be refused."""
    with patch.object(solver, "MAX_DENSE_NODES", 0), suppress(RuntimeError):
        if graph.n_nodes > 1:
            return spectral_embedding(graph, 2, method=method, scale_rows=False).vectors
    return []


# Everything is loaded now, so that the fuzzer sees its branches.
ALGORITHMS = [getattr(cdcore, x) for x in (*METHODS, "edge_betweenness") if x not in SPECTRAL]
ALGORITHMS += [split_twice, *(partial(embed, method=each) for each in SPECTRAL)]
for each in FORMATS.values():
    import_module(f"cdcore.io.formats.{each.parser.partition('.')[0]}")
read, read_labels = cdcore.read, cdcore.read_labels

WEIGHTS = [1, 2, 0.5, 0.1, 3, 1, 1, 0, 1e-300, 1e300, 1e308, 5e-324, 1 + 1e-15, -1, np.nan, np.inf]
ODD_NAMES = ["a", "", 2**63, -1, 2**70, 1.5, (1, 2), None, np.nan, True, b"x", frozenset({1}), [0]]
INTEGERS = [np.int32, np.int64, np.uint8, np.int16, np.uint64]
KINDS = [
    dict.fromkeys(chosen, True)
    for size in range(4)
    for chosen in combinations(("directed", "signed", "bipartite"), size)
]
FOLDER = tempfile.TemporaryDirectory()


class Draws:
    """Choices from some bytes, and the first of each once those run out."""

    def __init__(self, data):
        self.rest = list(reversed(data))

    def below(self, bound):
        return self.rest.pop() % bound if self.rest else 0

    def choice(self, options):
        return options[self.below(len(options))]


def check(graph, algorithm):
    rows = csr_of(graph)
    if rows.n_nodes > 300:
        return
    matrix = scipy.sparse.csr_array(
        (
            np.ones(rows.n_arcs) if rows.weights is None else rows.weights,
            rows.neighbors,
            rows.offsets,
        ),
        (rows.n_nodes, rows.n_nodes),
    )
    matrix.check_format()
    assert matrix.has_canonical_format
    assert not matrix.diagonal().any()
    assert (matrix != matrix.T).nnz == 0
    assert graph.is_signed or (matrix.data > 0).all()
    assert pickle.loads(pickle.dumps(graph.subgraph(np.ones(graph.n_nodes, bool)))) == graph
    assert graph.n_edges == len(graph.edges()) == np.count_nonzero(graph.edge_weights())
    assert graph.is_signed == (graph.edge_weights() < 0).any()
    assert np.isfinite(rows.volume)
    assert len({*graph.nodes.tolist()}) == rows.n_nodes
    found = cdcore.leiden(graph) if graph.is_signed else algorithm(graph)
    if isinstance(found, cdcore.Partition):
        assert len(found) == rows.n_nodes
        assert (
            abs(found.modularity) <= 2 if graph.is_signed else -0.5 - 1e-9 <= found.modularity <= 1
        )
    else:
        assert np.isfinite(found).all()


def build_graph(data):
    draws = Draws(data)
    algorithm, kind, n_nodes = draws.choice(ALGORITHMS), draws.below(9), 1 + draws.below(40)
    options = {"repeats": draws.choice(["auto", "sum"]), "weight": draws.choice(["weight", None])}
    kind_options = draws.choice([{}] * len(KINDS) + KINDS)
    options |= kind_options
    palette, index_type = WEIGHTS[: 1 + draws.below(len(WEIGHTS))], draws.choice(INTEGERS)
    if "signed" in options:
        palette += [-each for each in palette]
    value_type = draws.choice([float, float, np.float32, bool, np.int8])
    damage = [
        (draws.below(4), draws.below(64), draws.below(256) - 20) for _ in range(draws.below(4))
    ]
    is_mirrored = draws.below(2)
    records = [
        (draws.below(n_nodes), draws.below(n_nodes), draws.choice(palette))
        for _ in range(len(draws.rest) // 3)
    ]
    records += [(v, u, w) for u, v, w in records if is_mirrored]
    source, target, weights = np.array(records).reshape(-1, 3).T
    source, target = source.astype(index_type), target.astype(index_type)
    with np.errstate(all="ignore"):
        matrix = scipy.sparse.coo_array(
            (weights.astype(value_type), (source, target)), (n_nodes,) * 2
        )
        matrix = matrix.asformat(["coo", "csr", "csc", "bsr", "array", "coo"][min(kind, 5)])

    names = [*range(n_nodes)]
    for part, place, value in damage:
        names[place % n_nodes] = ODD_NAMES[value % len(ODD_NAMES)]
        array = getattr(matrix, ["indices", "indptr", "row", "col"][part], None)
        if array is not None and len(array):
            array[place % len(array)] = value
    if kind < 5:
        build = partial(cdcore.Graph, matrix, **options)
    elif kind < 7:
        build = partial(cdcore.Graph, [(names[u], names[v], w) for u, v, w in records], **options)
    else:
        spread = index_type(draws.choice([1, 3])) if kind == 7 else np.int64(-(10**17))
        nodes = names if damage else None
        build = partial(
            cdcore.Graph.from_edges,
            source * spread,
            target * spread,
            weights,
            nodes=nodes,
            **kind_options,
        )
    try:
        graph = build()
    except ValueError, TypeError:
        return
    check(graph, algorithm)


def read_file(formats, data):
    """The first two bytes choose the format and the options."""
    draws = Draws(data[:2])
    name = draws.choice(formats)
    options = draws.choice(
        [
            *[{}] * 8,
            *({"header": each} for each in (True, False)),
            *({"separator": each} for each in " ,\t"),
            *({"weight": each} for each in (None, "w")),
            {"comments": ""},
            {"decimal": ","},
            {"repeats": "sum"},
            {"encoding": "latin-1"},
            {"directed": False},
            *KINDS[1:],
        ]
    )
    path = Path(FOLDER.name, "graph.json" if name == "json" else "graph")
    path.write_bytes(data[2:])
    try:
        if name in ("labels", "json"):
            assert len(read_labels(path, [("a", "b"), ("b", 1)])) == 3
            return
        graph = read(path, format=name, **options)
    except ValueError as error:
        assert str(error).startswith(str(path))  # noqa: PT017
        return
    check(graph, cdcore.leiden)


SAMPLES = {
    None: [
        "# c\n1 2\n2 3\n",
        'Source;Target;Weight\r\n"Zo""ë";Li Wei;0,5\r\n',
        ",a,b\na,0,1\nb,1,0\n",
        "id,x,y,All\na,0,-1,0\nb,1,,0\n",
    ],
    "edgelist": ["a b {'weight': 2}\nb c {}\n", "title\nfrom,to,w\n1,2,1e3\n2,1,.5\n"],
    "matrix": ["0 1 0\n1 0 2\n0 2 0\n", "a\tb\tTotal\na\tNA\t1\t1\nb\t1\t\t1\nTotal\t1\t1\t2\n"],
    "adjlist": ["a: b, c\nb: c\nd:\n", "1 2 3\n2 3\n4\n"],
    "sif": ["a pp b c\nd\n", "a b\tinteracts with\tc\n"],
    "labels": ["node,community\na,1\nb,x\n1,2\n"],
    "json": ['{"communities": [["a", 1], ["b"]]}'],
    "metis": ["% c\n3 2 011 1\n5 2 1\n5 1 1 3 2\n5 2 2\n", "3 1\n2\n1\n\n"],
    "mtx": [
        "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 1.5\n3 3 1\n",
        "%%MatrixMarket matrix array integer general\n2 2\n0\n1\n1\n0\n",
    ],
    "konect": ["% bip posweighted\n% 2 2 2\n1 2 3 9\n2 1\n"],
    "pajek": [
        '*Network x\n*Vertices 3\n1 "a"\n2 "b" 0 0\n3 c\n*Edges\n1 2 2 c Red\n*Arcslist\n1 2 3\n',
        "*Vertices 3 1\n*Matrix\n1 2\n*Partition p\n*Vertices 3\n1\n1\n2\n",
    ],
    "gml": [
        'graph [ directed 1 multigraph 1 node [ id 1 label "a&amp;" x 1.5 ] node [ id 2 g [ ] ] '
        "edge [ source 1 target 2 value 3 ] ] # c"
    ],
    "graphml": [
        '<graphml><key id="w" for="edge" attr.name="weight" attr.type="double"><default>2</default>'
        '</key><key id="l" for="node" attr.name="label" attr.type="int"/>'
        '<graph edgedefault="directed"><node id="n0"><data key="l">1</data></node>'
        '<node id="n1"><graph/></node>'
        '<edge source="n0" target="n1"><data key="w">3</data></edge></graph></graphml>'
    ],
    "gexf": [
        '<gexf><graph><attributes class="edge"><attribute id="0" title="weight" type="float">'
        '<default>1</default></attribute></attributes><nodes><node id="a" label="A"><attvalues>'
        '<attvalue for="1" value="x"/></attvalues></node><node id="b"/></nodes><edges>'
        '<edge source="a" target="b"><attvalues><attvalue for="0" value="2"/></attvalues>'
        "</edge></edges></graph></gexf>"
    ],
}


def files(*formats):
    seeds = [bytes([i, 0]) + x.encode() for i, name in enumerate(formats) for x in SAMPLES[name]]
    return partial(read_file, formats), seeds


TARGETS = {
    "graph": (build_graph, [np.random.default_rng(seed).bytes(3 * seed) for seed in range(100)]),
    "tables": files(None, "edgelist", "matrix", "adjlist", "sif", "labels", "json"),
    "formats": files("metis", "mtx", "konect", "pajek", "gml", "graphml", "gexf"),
}
