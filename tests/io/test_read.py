import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cdcore import read
from tests.graphs import data_path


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
    graph = read(data_path(name))
    assert (graph.n_nodes, graph.n_edges, graph.is_weighted) == (
        n_nodes,
        n_edges + n_loops,
        weighted,
    )
    assert np.count_nonzero(graph.to_scipy().diagonal()) == n_loops


SAMPLES = {
    "edgelist": 'Edges\nsource,target,weight\n"a b",c,1.5\n# note\nc,d,2\n',
    "gml": 'graph [ node [ id 1 label "a" ]\nnode [ id 2 ] edge [ source 1 target 2 value 3 ] ]',
    "metis": "% note\n3 2 11\n1 2 5\n1 1 5 3 6\n1 2 6\n",
}
EDITS = st.tuples(
    st.integers(0, 90), st.integers(0, 12), st.text('019-.e,;\t "#%[]{}\r\nxé٣', max_size=4)
)


@pytest.mark.parametrize("format", SAMPLES)
@settings(max_examples=5 * settings().max_examples)
@given(edits=st.lists(EDITS, max_size=4))
def test_a_mangled_file_gives_a_graph_or_an_error_that_names_it(write, format, edits):
    text = SAMPLES[format]
    for start, length, replacement in edits:
        text = text[:start] + replacement + text[start + length :]
    path = write(text)
    try:
        outcome = read(path, format=format).to_scipy()
    except ValueError as error:
        outcome = str(error)
    if isinstance(outcome, str):
        assert outcome.startswith(str(path))
    else:
        assert (outcome != outcome.T).nnz == 0


def test_other_formats_are_not_mistaken_for_edge_lists(write):
    with pytest.raises(ValueError, match=r"cannot read \.sif files"):
        read(write("a pp b\nb pp c", "net.sif"))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        read(tmp_path / "absent.txt")
