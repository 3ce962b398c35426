"""GraphML, GEXF, GML and Pajek: a file gives the graph that its writer held."""

import igraph
import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cdcore import Graph, read
from tests.graphs import data_path
from tests.io.samples import SAMPLES

WRITERS = {"g.graphml": nx.write_graphml, "g.gexf": nx.write_gexf, "g.gml": nx.write_gml}
NODE = st.sampled_from("abc")
EDGES = st.lists(
    st.tuples(NODE, NODE, st.sampled_from([{}, {}, *({"weight": w} for w in (0, 1, 2, 2.5))])),
    max_size=6,
)
few = settings(max_examples=settings().max_examples // 4)


@pytest.fixture
def saved(tmp_path):
    def save(network, name):
        WRITERS.get(name, nx.write_pajek)(network, tmp_path / name)
        return tmp_path / name

    return save


@pytest.mark.parametrize("name", [*WRITERS, "g.net"])
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@few
@given(edges=EDGES)
def test_networkx_files_equal_the_graph_in_memory(saved, name, kind, edges):
    network = nx.empty_graph("abc", kind)
    network.add_edges_from(edges)
    assert read(saved(network, name)) == Graph(network)
    if name != "g.net":
        assert read(saved(network, name), weight=None) == Graph(network, weight=None)


@pytest.mark.parametrize("name", ["g.graphml", "g.gml"])
@pytest.mark.parametrize("directed", [False, True])
@few
@given(edges=EDGES)
def test_igraph_files_equal_the_graph_in_memory(tmp_path, name, directed, edges):
    network = igraph.Graph(directed=directed)
    network.add_vertices(list("abc"), {"label": list("abc")})
    for source, target, attributes in edges:
        network.add_edge(source, target, **attributes)
    network.write(str(tmp_path / name))
    assert read(tmp_path / name) == Graph(network)


@pytest.mark.parametrize("name", [*WRITERS, "g.net"])
def test_parallel_edges_add_up(saved, name):
    network = nx.MultiGraph(["ab", "ab", "ab", "bc"])
    assert read(saved(network, name)).edge_weights().tolist() == [3, 1]


@pytest.mark.parametrize(
    ("default", "own", "weight", "symmetrized"),
    [("directed", "undirected", 2, False), ("undirected", "directed", 1, True)],
)
def test_an_edge_may_overrule_the_default_direction(write, default, own, weight, symmetrized):
    nodes = '<node id="a"/><node id="b"/>'
    edges = '<edge source="a" target="b" {0}/><edge source="b" target="a" {0}/>'
    as_type, as_flag = f'type="{own}"', f'directed="{str(own == "directed").lower()}"'
    for text in (
        f'<gexf><graph defaultedgetype="{default}">{nodes}{edges.format(as_type)}</graph></gexf>',
        f'<graphml><graph edgedefault="{default}">{nodes}{edges.format(as_flag)}</graph></graphml>',
    ):
        assert read(write(text)).is_directed == symmetrized
        graph = read(write(text), directed=False)
        assert (graph.edge_weights().tolist(), graph.info.symmetrized) == ([weight], symmetrized)


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize(
    ("attributes", "asked", "used", "weight"),
    [
        ({"weight": 5, "Weight": 1}, "weight", "weight", 5),
        ({"Weight": 1, "weight": 5, "value": 2}, "weight", "weight", 5),
        ({"weight": 5, "Weight": 2}, "Weight", "Weight", 2),
        ({"Weight": 2}, "weight", "Weight", 2),
        ({"value": "friend"}, "weight", None, 1),
        ({"value": "7"}, "weight", None, 1),
        ({"value": "7"}, "value", "value", 7),
        ({"count": 2, "label": "x"}, "weight", None, 1),
        ({"count": 2, "weight": 3}, "count", "count", 2),
        ({"count": 2, "weight": 3}, None, None, 1),
    ],
)
def test_the_attribute_that_holds_the_weights(saved, name, attributes, asked, used, weight):
    graph = read(saved(nx.MultiGraph([("a", "b", attributes)]), name), weight=asked)
    assert (graph.edge_weights().tolist(), graph.info.weight) == ([weight], used)
    assert sorted(graph.info.ignored) == sorted(attributes.keys() - {used})


@pytest.mark.parametrize("name", WRITERS)
def test_two_spellings_of_weight_are_refused(saved, name):
    path = saved(nx.Graph([("a", "b", {"Weight": 2, "WEIGHT": 3})]), name)
    with pytest.raises(ValueError, match=r"name one, as in weight='W"):
        read(path)
    assert read(path, weight="WEIGHT").edge_weights().tolist() == [3]


@pytest.mark.parametrize("name", WRITERS)
def test_value_does_not_fill_the_gaps_in_weight(saved, name):
    network = nx.Graph([("a", "b", {"weight": 2}), ("b", "c", {"value": 9})])
    assert read(saved(network, name)).edge_weights().tolist() == [2, 1]


@pytest.mark.parametrize("name", ["g.gexf", "g.net"])
def test_a_weight_of_none_is_1(saved, name):
    network = nx.Graph([("a", "b", {"weight": None}), ("b", "c", {"weight": 2})])
    assert read(saved(network, name)).edge_weights().tolist() == [1, 2]


@pytest.mark.parametrize(("text", "weight"), [("4", 4), ("friend", 1)])
def test_a_graphml_value_without_a_type_goes_by_its_content(write, text, weight):
    path = write(
        '<graphml><key id="k" for="node" attr.name="age"/>'
        '<key id="k" for="edge" attr.name="value"/>'
        '<graph><node id="a"><data key="k">9</data></node>'
        f'<edge source="a" target="a"><data key="k">{text}</data></edge></graph></graphml>'
    )
    assert read(path).edge_weights().tolist() == [weight]
    assert list(read(path).node_attributes) == ["age"]


def test_gephis_dynamic_weight(write):
    text = (
        '<gexf><graph><attributes class="edge"><attribute id="weight" title="Weight"/></attributes>'
        '<node id="a"/><edge source="a" target="a" weight="1"><attvalues>{}</attvalues></edge>'
        "</graph></gexf>"
    )
    value = '\n<attvalue for="weight" value="3"/>'
    assert read(write(text.format(value))).edge_weights().tolist() == [3]
    with pytest.raises(ValueError, match=r"line 3: .* changes over time"):
        read(write(text.format(2 * value)))


@pytest.mark.parametrize(
    ("name", "key", "labels", "expected"),
    [
        ("g.graphml", "label", [2, 0, 1], [0, 1, 2]),
        ("g.graphml", "name", ["2", "0", "1"], [0, 1, 2]),
        ("g.graphml", "label", [1, 2, 3], [0, 1, 2]),
        ("g.graphml", "label", ["1", "2", "3"], [1, 2, 3]),
        ("g.graphml", "label", [10, 20, 30], [10, 20, 30]),
        ("g.gexf", "label", [2, 0, 1], [0, 1, 2]),
        ("g.gexf", "label", [1, 2, 3], [1, 2, 3]),
    ],
)
def test_labels_do_not_swap_the_names_of_nodes(saved, name, key, labels, expected):
    network = nx.path_graph(3)
    nx.set_node_attributes(network, dict(enumerate(labels)), key)
    graph = read(saved(network, name))
    assert graph.nodes.tolist() == expected
    assert list(map(str, graph.node_attributes[key])) == list(map(str, labels))


def test_gml_ids_only_count_the_nodes(saved):
    network = nx.Graph([(2, 0), (0, 1)])
    assert read(saved(network, "g.gml")) == Graph(network)


def test_igraphs_integer_names_stay_integers(tmp_path):
    network = igraph.Graph.TupleList([(2, 0), (0, 1)])
    network.write(str(tmp_path / "g.graphml"))
    assert read(tmp_path / "g.graphml") == Graph(network)


@pytest.mark.parametrize("format", ["graphml", "gexf"])
@pytest.mark.parametrize(
    "encoding",
    ["utf8", "utf-8-sig", "gbk", "shift_jis", "EUC-KR", "UTF-16", "utf16", "UTF-16BE", "utf-32"],
)
def test_the_declared_encoding_is_used(write, format, encoding):
    text = f"<?xml version='1.0' encoding='{encoding}'?>" + SAMPLES[format].replace('"a"', '"中"')
    assert read(write(text.encode(encoding), f"g.{format}")).nodes.tolist() == ["中", "b"]


@pytest.mark.parametrize("declared", ["UTF-8", "ascii", "no-such-encoding"])
def test_the_option_overrules_a_wrong_declaration(write, declared):
    text = f'<?xml version="1.0" encoding="{declared}"?>' + SAMPLES["gexf"].replace('"a"', '"中"')
    path = write(text.encode("gbk"), "g.gexf")
    with pytest.raises(ValueError, match="encoding="):
        read(path)
    assert read(path, encoding="gbk").nodes.tolist() == ["中", "b"]


@pytest.mark.parametrize(
    ("name", "weight", "ignored"),
    [
        ("school/day_1.gexf.gz", None, ("duration", "count")),
        ("lesmis/lesmis.gml", "value", ()),
        ("formats/Les_Miserables.gexf", "weight", ()),
        ("formats/football.graphml", None, ()),
    ],
)
def test_info_of_public_graphs(name, weight, ignored):
    info = read(data_path(name)).info
    assert (info.weight, info.ignored) == (weight, ignored)
