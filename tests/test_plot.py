import subprocess
import sys
from io import BytesIO
from itertools import combinations, pairwise

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist, pdist

import cdcore
from cdcore import plot
from cdcore.cli import figures
from cdcore.experiments import Benchmark, Run
from cdcore.plot import _summary
from cdcore.plot._style import GRAY, PALETTE
from tests.graphs import BRIDGED, HALVES, star, with_nodes

ODD = {
    "empty": csr_array((0, 0)),
    "one node": csr_array((1, 1)),
    "edgeless": csr_array((5, 5)),
    "large and edgeless": csr_array((6000, 6000)),
    "only loops": [(0, 0), (1, 1)],
    "one community": list(combinations(range(5), 2)),
    "isolated nodes": with_nodes(BRIDGED, 9),
    "extreme weights": [(0, 1, 1e300), (1, 2, 1e-5), (2, 3, 1e300), (3, 3, 1.0)],
}


@pytest.fixture
def ax():
    return new_axes()


def new_axes():
    return Figure().add_subplot()


def render(ax):
    buffer = BytesIO()
    ax.figure.savefig(buffer, format="raw", dpi=40)
    return buffer.getvalue()


def layer(ax, name):
    (found,) = (each for each in ax.collections if each.get_label() == f"_{name}")
    return found


def texts(labels):
    return [label.get_text() for label in labels]


def hexes(colors):
    return [to_hex(color).upper() for color in colors]


def ring(n_cliques, size):
    """Return cliques that are joined in a ring, and their labels."""
    pairs = list(combinations(range(size), 2))
    starts = range(0, n_cliques * size, size)
    edges = [(start + u, start + v) for start in starts for u, v in pairs]
    edges += [(start, (start + size + 1) % starts.stop) for start in starts]
    return cdcore.Graph(edges), np.arange(starts.stop) // size


def runs(methods=("a", "b"), sizes=(100, 200)):
    return Benchmark(
        tuple(
            Run(nodes, mu, method, seed, 1 - mu - seed / 10, -mu, nodes * mu, 3)
            for nodes in sizes
            for mu in (0.4, 0.2)
            for method in methods
            for seed in (0, 1)
        )
    )


def assert_apart(discs):
    radii = discs.get_widths() / 2
    assert (pdist(discs.get_offsets()) > pdist(radii[:, None], lambda a, b: a[0] + b[0])).all()


def test_each_node_lies_in_its_communitys_disc_and_has_its_color(ax):
    graph, truth = cdcore.lfr(500, 0.3, average_degree=10)
    labels = cdcore.Partition(graph, truth).labels
    assert plot.network(graph, truth, ax=ax) is ax
    nodes, discs = layer(ax, "nodes"), layer(ax, "communities")
    inside = cdist(nodes.get_offsets(), discs.get_offsets()) < discs.get_widths() / 2
    assert np.array_equal(inside, labels[:, None] == np.arange(labels.max() + 1))
    assert_apart(discs)
    assert_apart(nodes)
    tints = hexes(discs.get_facecolor())
    assert tints[: len(PALETTE)] == list(PALETTE)
    assert hexes(nodes.get_facecolor()) == [tints[label] for label in labels]


def test_every_edge_joins_its_nodes(ax):
    plot.network([*BRIDGED, (0, 0)], HALVES, ax=ax)
    node_at = {tuple(point): node for node, point in enumerate(layer(ax, "nodes").get_offsets())}
    drawn = [tuple(node_at[tuple(end)] for end in e) for e in layer(ax, "edges").get_segments()]
    assert sorted(drawn) == sorted(BRIDGED)


def test_linked_communities_lie_close(ax):
    centers = layer(plot.network(*ring(30, 4), ax=ax), "communities").get_offsets()
    linked = np.linalg.norm(centers - np.roll(centers, 1, axis=0), axis=1)
    assert linked.mean() < 0.6 * pdist(centers).mean()


def test_the_seed_decides_the_picture():
    one, same, other = (render(plot.network(*ring(5, 4), ax=new_axes(), seed=s)) for s in (1, 1, 2))
    assert one == same != other


def test_a_large_graph_is_a_disc_for_each_of_its_largest_communities(ax, monkeypatch):
    monkeypatch.setattr(_summary, "MAX_COMMUNITIES", 40)
    graph, truth = cdcore.lfr(6000, 0.2)
    sizes = cdcore.Partition(graph, truth).sizes[:40]
    discs = layer(plot.network(graph, truth, ax=ax), "communities")
    assert (discs.get_widths() / discs.get_widths()[0]) ** 2 == pytest.approx(sizes / sizes[0])
    assert_apart(discs)
    assert 60 <= len(layer(ax, "links").get_segments()) <= 120
    assert f"The 40 largest are drawn, with {sizes.sum():,} of the nodes" in ax.get_xlabel()


def test_the_matrix_is_ordered_by_community(ax):
    graph = cdcore.Graph([(0, 2, 4.0), (1, 3, 2.0), (3, 4, 1.0), (4, 4, 3.0)])
    assert plot.adjacency(graph, list("xyxyy"), ax=ax) is ax
    order = [1, 3, 4, 0, 2]
    expected = graph.to_scipy().toarray()[order][:, order] / 4
    assert np.array_equal(ax.images[0].get_array().filled(0), expected)
    assert [box.get_bbox().bounds for box in ax.patches] == [(0, 0, 3, 3), (3, 3, 2, 2)]


def test_a_large_matrix_is_binned_and_loses_no_edge(ax):
    graph, labels = ring(20_000, 5)
    cells = plot.adjacency(graph, labels, ax=ax).images[0].get_array().filled(0)
    assert cells.shape == (300, 300)
    assert cells.sum() == 2 * graph.n_edges
    assert cells.trace() > 0.99 * cells.sum()


@pytest.mark.parametrize("method", ["greedy_modularity", "girvan_newman", "average_linkage"])
def test_the_cut_crosses_one_branch_of_each_community(ax, method):
    found = getattr(cdcore, method)(ring(4, 5)[0], 4)
    assert plot.dendrogram(found, ax=ax) is ax
    leaves = [int(name) for name in texts(ax.get_xticklabels())]
    assert sorted(leaves) == list(range(20))
    assert np.count_nonzero(np.diff(found.labels[leaves])) == 3
    level, branches = ax.lines[0].get_ydata()[0], ax.collections[0]
    crossed = [
        to_hex(color).upper()
        for elbow, color in zip(branches.get_segments(), branches.get_colors(), strict=True)
        if elbow[:, 1].min() < level < elbow[:, 1].max()
    ]
    assert sorted(crossed) == sorted(PALETTE[:4])
    assert GRAY in map(to_hex, branches.get_colors())


def test_a_bare_dendrogram_has_one_color_and_no_cut(ax):
    plot.dendrogram(cdcore.greedy_modularity(BRIDGED).dendrogram, ax=ax)
    assert len(np.unique(ax.collections[0].get_colors(), axis=0)) == 1
    assert not ax.lines


@pytest.mark.parametrize("method", ["greedy_modularity", "average_linkage"])
def test_a_large_dendrogram_shows_its_main_branches(ax, method):
    plot.dendrogram(getattr(cdcore, method)(ring(200, 5)[0]), ax=ax)
    sizes = [int(size) for size in texts(ax.get_xticklabels())]
    assert len(sizes) == 50
    assert min(sizes) >= 5
    assert len(ax.collections[0].get_segments()) == 2 * 49
    render(ax)


def test_a_deep_dendrogram_needs_no_recursion(ax):
    render(plot.dendrogram(cdcore.greedy_modularity(star(3000)), ax=ax))


@pytest.mark.parametrize("method", ["detect", "bethe_hessian", "radius"])
def test_the_curve_is_drawn_with_k_marked(ax, method):
    choice = cdcore.choose_k(ring(4, 8)[0], method=method)
    curve, mark = plot.choice(choice, ax=ax).lines[:2]
    assert curve.get_xydata().tolist() == [[k, value] for k, value in enumerate(choice.curve, 1)]
    assert set(mark.get_xdata()) == {choice.k}
    assert ax.get_xlim()[0] < choice.k < ax.get_xlim()[1]


@pytest.mark.parametrize(
    ("score", "nodes", "means", "scale"),
    [
        ("nmi", None, [0.75, 0.55], "linear"),
        ("ari", None, [-0.2, -0.4], "linear"),
        ("seconds", None, [40, 80], "log"),
        ("seconds", 100, [20, 40], "log"),
    ],
)
def test_a_line_for_each_method_shows_its_means(ax, score, nodes, means, scale):
    plot.benchmark(runs(), score, nodes=nodes, ax=ax)
    assert texts(ax.get_legend().get_texts()) == ["a", "b"]
    assert pytest.approx(np.array([[0.2, 0.4], means])) == ax.lines[0].get_xydata().T
    assert ax.get_yscale() == scale
    assert ax.get_ylim()[0] < min(means)


def test_methods_names_stay_text_in_the_legend(ax):
    ax.plot([0.2, 0.4], [1, 1], label="earlier")
    plot.benchmark(runs(["_mine", r"$\oops$", "a\nb"]), ax=ax)
    assert texts(ax.get_legend().get_texts()) == ["earlier", "_mine", r"$\oops$", r"a\nb"]
    ax.figure.draw_without_rendering()  # would refuse the second name as mathematics


def test_ami_is_drawn_where_it_was_recorded(ax):
    with pytest.raises(ValueError, match="stored without ami"):
        plot.benchmark(runs(), "ami", ax=ax)
    plot.benchmark(Benchmark(tuple(run._replace(ami=run.mu) for run in runs().runs)), "ami", ax=ax)
    assert (ax.get_ylabel(), ax.lines[0].get_ydata().tolist()) == ("AMI", [0.2, 0.4])


def test_fifteen_methods_differ_without_color(ax):
    plot.benchmark(runs("abcdefghijklmno"), ax=ax)
    assert len({line.get_marker() for line in ax.lines}) == 15


@pytest.mark.parametrize("graph", ODD.values(), ids=ODD)
def test_odd_graphs_can_be_drawn(graph):
    found = cdcore.greedy_modularity(graph)
    axes = iter(Figure().subplots(2, 4).flat)
    plot.network(graph, found, ax=next(axes))
    plot.adjacency(graph, found, ax=next(axes))
    for summary in (False, True):
        together = np.zeros(len(found), int)
        plot.network(graph, together, layout=found, summary=summary, legend=True, ax=new_axes())
    plot.dendrogram(found, ax=next(axes))
    plot.dendrogram(cdcore.average_linkage(graph), ax=next(axes))
    for method in ("detect", "bethe_hessian", "radius"):
        plot.choice(cdcore.choose_k(graph, method=method), ax=next(axes))
    render(next(axes))


def test_names_stay_text():
    graph = [(r"$\nonsense{$", "a\0\nb"), ("a\0\nb", "x" * 100)]
    found = cdcore.greedy_modularity(graph)
    axes = Figure().subplots(3)
    for names in (
        plot.network(graph, found, ax=axes[0]).texts,
        plot.adjacency(graph, found, ax=axes[1]).get_yticklabels(),
        plot.dendrogram(found, ax=axes[2]).get_xticklabels(),
    ):
        assert set(texts(names)) - {"0"} == {r"$\nonsense{$", "a  b", "x" * 23 + "…"}
    render(axes[0])


@pytest.mark.parametrize(
    ("draw", "error", "message"),
    [
        (lambda: plot.network(BRIDGED, [0, 1]), ValueError, "2 labels for the 6 nodes"),
        (lambda: plot.network(BRIDGED, HALVES, seed=-1), ValueError, "seed"),
        (lambda: plot.dendrogram(cdcore.lpa(BRIDGED)), ValueError, "has no dendrogram"),
        (lambda: plot.dendrogram(BRIDGED), TypeError, "not list"),
        (lambda: plot.choice(3), TypeError, "result of choose_k"),
        (lambda: plot.benchmark(runs(), "speed"), ValueError, "score must be"),
        (lambda: plot.benchmark(runs(), nodes=5), ValueError, "one of 100, 200, not 5"),
        (lambda: plot.benchmark(Benchmark(())), ValueError, "no runs"),
    ],
)
def test_bad_input_is_refused_before_a_figure_opens(draw, error, message):
    with pytest.raises(error, match=message):
        draw()
    assert not pyplot.get_fignums()


def run_python(program):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)


def test_without_matplotlib_the_extra_is_named(tmp_path, monkeypatch):
    program = "import sys; sys.modules['matplotlib'] = None; import cdcore.plot"
    error = run_python(program).stderr.splitlines()[-1]
    assert error == 'ImportError: a plot needs matplotlib: pip install "cdcore[plot]"'
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match=r'pip install "cdcore\[plot\]"'):
        figures.check_figure(tmp_path / "a.png")


@pytest.mark.parametrize("name", ["a.txt", "a", "a.png.gz", "a.pgf"])
def test_an_unknown_ending_is_refused(tmp_path, name):
    with pytest.raises(ValueError, match=r"must end in one of .*\.png"):
        figures.check_figure(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "start"),
    [("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF"), ("a.svg", b"<?xml"), ("a.jpg", b"\xff\xd8")],
)
def test_the_ending_chooses_the_format(tmp_path, name, start):
    figures.check_figure(tmp_path / name)
    figures.save_choice(tmp_path / name, cdcore.choose_k(BRIDGED))
    assert (tmp_path / name).read_bytes().startswith(start)


def test_saved_figures_have_their_panels_and_leave_matplotlib_alone(tmp_path):
    settings = dict.copy(matplotlib.rcParams)
    graph = cdcore.Graph([("東京", "b"), ("b", "c"), ("c", "d")])
    found, path = cdcore.greedy_modularity(graph), tmp_path / "a.svg"
    figures.save_detected(path, graph, found)
    assert all(t in path.read_text("utf-8") for t in ("4 nodes in", "by community", "Communities"))
    figures.save_compared(path, graph, {"one": found, "other": found})
    assert path.read_text("utf-8").count("modularity 0.1667") == 2
    figures.save_benchmark(path, runs())
    assert path.read_text("utf-8").count("Mixing parameter") == 4
    assert dict.copy(matplotlib.rcParams) == settings
    assert not pyplot.get_fignums()


@pytest.mark.parametrize("summary", [False, True])
def test_names_and_a_legend(summary):
    ax = Figure().subplots()
    labels = [0, 0, 1, 1, 1, 1]
    plot.network(BRIDGED, labels, summary=summary, names={0: "_$big"}, legend=True, ax=ax)
    assert "_$big" in [text.get_text() for text in ax.texts]
    assert ("A disc is a community" in ax.get_xlabel()) == summary
    legend = [text.get_text() for text in ax.get_legend().get_texts()]
    assert legend == ["_$big: 4 nodes", "1: 2 nodes"]


@pytest.mark.parametrize("options", [{"names": ["a"]}, {"names": {2: "a"}}, {"summary": "no"}])
def test_a_bad_option_of_network_is_named(options):
    with pytest.raises((TypeError, ValueError), match=next(iter(options))):
        plot.network(BRIDGED, [0, 0, 0, 1, 1, 1], **options)


def test_neighbors_differ_in_color_and_every_picture_agrees():
    graph, _ = ring(24, 5)
    found = cdcore.greedy_modularity(graph, 24)
    nodes = hexes(layer(plot.network(graph, found, ax=new_axes()), "nodes").get_facecolor())
    assert all((nodes[u] == nodes[v]) == (found[u] == found[v]) for u, v in graph.edges())
    blocks = hexes(b.get_edgecolor() for b in plot.adjacency(graph, found, ax=new_axes()).patches)
    assert [blocks[label] for label in found.labels] == nodes
    assert all(one != other for one, other in pairwise(blocks))
    tree = plot.dendrogram(found, ax=new_axes())
    leaves, branches = texts(tree.get_xticklabels()), tree.collections[0]
    at_the_foot = {
        int(leaves[int(elbow[0, 0])]): color
        for elbow, color in zip(branches.get_segments(), hexes(branches.get_colors()), strict=True)
        if elbow[0, 1] == tree.get_ylim()[0]
    }
    assert at_the_foot == dict(enumerate(nodes))


def test_discs_of_one_color_keep_apart(ax):
    graph, truth = cdcore.lfr(2000, 0.3)
    discs = layer(plot.network(graph, truth, summary=True, ax=ax), "communities")
    radii, colors = discs.get_widths() / 2, np.array(hexes(discs.get_facecolor()))
    gaps = cdist(discs.get_offsets(), discs.get_offsets()) - radii - radii[:, None]
    is_same = np.triu(colors == colors[:, None], 1)
    assert (gaps / np.minimum.outer(radii, radii))[is_same].min() > 1


def test_isolated_nodes_are_set_aside():
    graph, labels = with_nodes(BRIDGED, 9), [0, 0, 0, 1, 1, 1, 1, 2, 3]
    ax = plot.network(graph, labels, legend=True, ax=new_axes())
    heights = layer(ax, "nodes").get_offsets()[:, 1]
    assert heights[6] == heights[7] == heights[8] < heights[:6].min()
    assert hexes(layer(ax, "nodes").get_facecolor()[6:]) == [PALETTE[0], GRAY, GRAY]
    assert texts(ax.get_legend().get_texts()) == ["0: 4 nodes", "1: 3 nodes"]
    ax = plot.network(graph, labels, summary=True, ax=new_axes())
    assert len(layer(ax, "communities").get_offsets()) == 2
    assert "Left out: 3 isolated nodes" in ax.get_xlabel()


def test_every_picture_shows_the_ids():
    graph = cdcore.Graph([(f"n{u}", f"n{v}") for u, v in BRIDGED])
    found = cdcore.greedy_modularity(graph).match([70, 70, 70, 4, 4, 4])
    for ax in (
        plot.network(graph, found, ax=new_axes()),
        plot.network(graph, found, summary=True, ax=new_axes()),
        plot.adjacency(graph, found, ax=new_axes()),
        plot.dendrogram(found, ax=new_axes()),
    ):
        assert {text for text in texts(ax.texts) if text.isdigit()} == {"70", "4"}
    ax = plot.network(graph, found, names={70: "old"}, legend=True, ax=new_axes())
    assert texts(ax.get_legend().get_texts()) == ["old: 3 nodes", "4: 3 nodes"]
    assert hexes(layer(ax, "nodes").get_facecolor())[-1] == PALETTE[4]


def test_a_layout_keeps_the_places_and_the_colors_of_matching_communities():
    graph, cliques = ring(4, 6)
    split = np.where(np.arange(24) < 2, 4, cliques)
    one = layer(plot.network(graph, cliques, ax=new_axes()), "nodes")
    other = layer(plot.network(graph, split, layout=cliques, ax=new_axes()), "nodes")
    assert np.array_equal(one.get_offsets(), other.get_offsets())
    before, after = hexes(one.get_facecolor()), hexes(other.get_facecolor())
    assert after[2:] == before[2:]
    assert after[0] not in before
    ax = plot.network(graph, split, layout=cliques, summary=True, ax=new_axes())
    assert sorted(hexes(layer(ax, "slices").get_facecolor())) == sorted(set(after))


def test_few_communities_on_a_layout_of_many_have_a_color_each(ax):
    graph, cliques = ring(40, 4)
    nodes = layer(plot.network(graph, cliques // 5, layout=cliques, ax=ax), "nodes")
    assert len(set(hexes(nodes.get_facecolor()))) == 8


def test_arcs_show_their_direction():
    graph = cdcore.Graph([(0, 1), (1, 2), (2, 2)], directed=True)
    cells = plot.adjacency(graph, [0, 0, 0], ax=new_axes()).images[0].get_array().filled(0)
    assert np.array_equal(cells, graph.to_scipy().toarray())
    ax = plot.network(graph, [0, 0, 0], ax=new_axes())
    tips = [path.vertices[0] for path in layer(ax, "arrowheads").get_paths()]
    assert cdist(tips, layer(ax, "nodes").get_offsets()).argmin(axis=1).tolist() == [1, 2]


def test_one_side_of_a_bipartite_graph_is_hollow(ax):
    graph = cdcore.Graph([("a", "x"), ("b", "x"), ("c", "y")], bipartite=True)
    plot.network(graph, cdcore.leiden(graph), ax=ax)
    hollow = layer(ax, "nodes").get_offsets()[graph.sides == 1]
    assert set(texts(ax.texts)) == set("abcxy01")
    assert np.array_equal(layer(ax, "holes").get_offsets(), hollow)


def test_a_scan_shows_both_curves_and_the_best(ax):
    result = cdcore.scan(ring(4, 6)[0], [0.01, 0.5, 1, 2])
    curve, mark = plot.scan(result, ax=ax).lines
    assert curve.get_ydata().tolist() == result.n_communities.tolist()
    assert ax.figure.axes[1].lines[0].get_ydata().tolist() == result.stability.tolist()
    assert set(mark.get_xdata()) == {result.best.resolution}


@pytest.mark.parametrize("directed", [False, True])
def test_negative_edges_are_drawn_apart_and_move_no_node(directed):
    positive = [(u, v, 2) for u, v in BRIDGED]
    graph = cdcore.Graph([*positive, (0, 5, -1), (1, 1, -2)], signed=True, directed=directed)
    signed = plot.network(graph, HALVES, ax=new_axes())
    plain = plot.network(cdcore.Graph(positive, directed=directed), HALVES, ax=new_axes())
    points = layer(signed, "nodes").get_offsets()
    assert np.array_equal(points, layer(plain, "nodes").get_offsets())
    assert np.array_equal(layer(signed, "negative").get_segments(), [points[[0, 5]]])
    assert len(layer(signed, "edges").get_segments()) == len(BRIDGED)

    above, below = plot.adjacency(graph, HALVES, ax=new_axes()).images
    drawn = above.get_array().filled(0) - below.get_array().filled(0)
    assert np.array_equal(drawn, graph.to_scipy().toarray() / 2)


def test_a_graph_of_only_negative_edges_is_drawn():
    graph = cdcore.Graph([(0, 1, -1), (1, 2, -3)], signed=True)
    for summary in False, True:
        ax = plot.network(graph, [0, 1, 0], summary=summary, ax=new_axes())
        assert "3 nodes without a positive edge" in ax.get_xlabel()
        assert render(ax)
    assert render(plot.adjacency(graph, [0, 1, 0], ax=new_axes()))
