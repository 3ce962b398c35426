import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cdcore import read
from tests.graphs import data_path
from tests.io.samples import SAMPLES


@pytest.mark.parametrize(
    ("name", "n_nodes", "n_edges", "n_loops", "weighted"),
    [
        ("as-22july06/as-22july06.gml.gz", 22963, 48436, 0, False),
        ("astro-ph/astro-ph.graph.gz", 16706, 121251, 0, False),
        ("com-dblp/dblp.csv.gz", 317080, 1049866, 0, False),
        ("cond-mat-2003/cond-mat-2003.graph.gz", 31163, 120029, 0, False),
        ("cora/cora.gml.gz", 2708, 5278, 0, False),
        ("dblp-2960/edges.csv", 2960, 9264, 0, False),
        ("ego-facebook/facebook_combined.txt.gz", 4039, 88234, 0, False),
        ("email-Eu-core/email-Eu-core.txt", 1005, 16064, 642, False),
        ("football/football.gml", 115, 613, 0, False),
        ("karate/karate.gml", 34, 78, 0, False),
        ("lesmis/lesmis.gml", 77, 254, 0, True),
        ("lfr/n10000_k15_mu0.3/network.dat.gz", 10000, 76426, 0, False),
        ("netscience/netscience.gml", 1589, 2742, 0, True),
        ("PGPgiantcompo/PGPgiantcompo.graph", 10680, 24316, 0, False),
        ("polblogs/polblogs.gml.gz", 1490, 16715, 3, False),
        ("polbooks/polbooks.gml", 105, 441, 0, False),
        ("road-luxembourg/road-luxembourg-osm.mtx.gz", 114599, 119666, 0, False),
        ("formats/basic.gexf", 2, 1, 0, False),
        ("formats/blogcatalog.mat.gz", 10312, 333983, 0, False),
        ("formats/chesapeake.mtx", 39, 170, 0, False),
        ("formats/football.graphml", 115, 613, 0, False),
        ("formats/galFiltered.sif", 330, 358, 0, False),
        ("formats/graphml-yed.xml", 3, 2, 0, False),
        ("formats/karate.adjlist", 34, 78, 0, False),
        ("formats/Les_Miserables.gexf", 77, 254, 0, True),
        ("formats/pajek_bip.net", 15, 25, 0, False),
        ("formats/pajek_edgeslist.net", 3, 3, 0, False),
        ("formats/Ragusa16.mtx", 24, 58, 10, True),
        ("formats/utf8_with_bom.net", 10, 6, 0, False),
        ("formats/zachary.net", 34, 78, 0, False),
        ("formats/celegansneural.gml", 297, 2148, 0, True),
        ("formats/foodweb-baydry.konect", 128, 2106, 0, True),
        ("formats/lesmis.graph", 77, 254, 0, True),
        ("formats/out.ucidata-zachary", 34, 78, 0, False),
        ("formats/polblogs.graph", 1490, 16715, 0, False),
        ("formats/testEdgesTableOppositeForceUndirected_Issue1848_edges.csv", 176, 224, 2, True),
        ("formats/tiny_03.graph", 7, 11, 0, True),
        ("formats/wiki-Vote.txt.gz", 7115, 100762, 0, False),
    ],
)
def test_public_graphs_have_their_published_counts(name, n_nodes, n_edges, n_loops, weighted):
    graph = read(data_path(name), directed=False)
    assert (graph.n_nodes, graph.n_edges, graph.is_weighted) == (
        n_nodes,
        n_edges + n_loops,
        weighted,
    )
    assert np.count_nonzero(graph.to_scipy().diagonal()) == n_loops


def test_negative_weights_are_refused():
    with pytest.raises(ValueError, match=r"LFAT5\.mtx, line \d+: an edge has weight -"):
        read(data_path("formats/LFAT5.mtx"))


EDITS = st.tuples(
    st.floats(0, 1), st.integers(0, 12), st.text('019-.e,;:\t "#%*<>/=[]{}\r\nxé٣', max_size=4)
)


@pytest.mark.parametrize("format", SAMPLES)
@settings(max_examples=5 * settings().max_examples)
@given(edits=st.lists(EDITS, max_size=4))
def test_a_mangled_file_gives_a_graph_or_an_error_that_names_it(write, format, edits):
    text = SAMPLES[format]
    for share, length, replacement in edits:
        start = int(share * len(text))
        text = text[:start] + replacement + text[start + length :]
    path = write(text)
    try:
        outcome = read(path, format=format, directed=False).to_scipy()
    except ValueError as error:
        outcome = str(error)
    if isinstance(outcome, str):
        assert outcome.startswith(str(path))
    else:
        assert (outcome != outcome.T).nnz == 0


@pytest.mark.parametrize("name", ["graph.dot", "graph.xlsx", "graph.gpickle", "graph.xml"])
def test_other_formats_are_not_mistaken_for_edge_lists(write, name):
    with pytest.raises(ValueError, match=r"cannot read \.\w+ files"):
        read(write("a b\nb c", name))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        read(tmp_path / "absent.txt")
