"""Reading each format into a Graph, beside another library's reader and a conversion."""

import subprocess
import sys

import networkx as nx
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

import cdcore
from benchmarks.graphs import load
from tests.graphs import PUBLIC, data_path


def write_sif(network, path):
    path.write_text("".join(f"{u} pp {v}\n" for u, v in network.edges))


def write_konect(network, path):
    path.write_text("% sym unweighted\n" + "".join(f"{u + 1} {v + 1}\n" for u, v in network.edges))


def read_sif(path):
    return nx.Graph(line.split()[::2] for line in path.read_text().splitlines())


def matrix_of(network):
    return nx.to_scipy_sparse_array(network)


# For each format, a writer, the peer's reader, and the target; None where we only call the peer.
FORMATS = {
    "graphml": (nx.write_graphml, nx.read_graphml, 2),
    "gexf": (nx.write_gexf, nx.read_gexf, 2),
    "net": (nx.write_pajek, nx.read_pajek, 2),
    "adjlist": (nx.write_adjlist, nx.read_adjlist, 2),
    "sif": (write_sif, read_sif, 2),
    "konect": (write_konect, lambda path: nx.read_edgelist(path, comments="%"), 2),
    "csv": (
        lambda network, path: nx.to_pandas_adjacency(network, range(2000), dtype=int).to_csv(path),
        lambda path: nx.from_pandas_adjacency(pd.read_csv(path, index_col=0).rename(columns=int)),
        2,
    ),
    "mtx": (
        lambda network, path: scipy.io.mmwrite(path, matrix_of(network)),
        lambda path: scipy.io.mmread(path, spmatrix=False),
        2,
    ),
    "npz": (lambda n, path: scipy.sparse.save_npz(path, matrix_of(n)), scipy.sparse.load_npz, None),
    "mat": (
        lambda network, path: scipy.io.savemat(path, {"A": matrix_of(network)}),
        lambda path: scipy.io.loadmat(path, spmatrix=False)["A"],
        None,
    ),
    "parquet": (lambda n, path: nx.to_pandas_edgelist(n).to_parquet(path), pd.read_parquet, None),
}


@pytest.mark.parametrize("suffix", FORMATS)
def test_format(race, suffix, tmp_path):
    (save, theirs, target), path = FORMATS[suffix], tmp_path / f"graph.{suffix}"
    save(nx.Graph(load("LFR-10k")[0].edges().tolist()), path)
    calls = lambda: cdcore.read(path), "reader, then Graph", lambda: cdcore.Graph(theirs(path))
    race(
        f"read .{suffix}", "LFR-10k", *calls, target=target, quality=lambda g: f"{g.n_edges} edges"
    )


BY_IGRAPH = """
import csv, gzip, shutil, sys, tempfile, igraph
with gzip.open(sys.argv[1]) as file, tempfile.NamedTemporaryFile() as plain:
    shutil.copyfileobj(file, plain)
    plain.flush()
    graph = igraph.Graph.Read_Ncol(plain.name, directed=False)
found = graph.community_leiden("modularity", n_iterations=2)
with open(sys.argv[2], "w", newline="") as file:
    csv.writer(file).writerows(zip(graph.vs["name"], found.membership))
"""


@pytest.mark.parametrize("method", ["detect", "leiden"])
def test_file_to_csv(race, method, tmp_path):
    source, output = data_path(PUBLIC["com-dblp"][0]), tmp_path / "out.csv"
    ours, theirs = (
        lambda command=command: subprocess.check_output([sys.executable, *command, output])
        for command in (
            ["-m", "cdcore", "detect", source, "-m", method, "-o"],
            ["-c", BY_IGRAPH, source],
        )
    )
    race(
        f"cdcore detect -m {method}, file to CSV",
        "com-dblp",
        ours,
        "igraph script",
        theirs,
        target=5,
    )
