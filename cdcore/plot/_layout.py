"""A two-level force-directed layout: communities as disjoint discs, and the nodes within each.

A point is a complex number. The unit of length is about half the distance between adjacent nodes.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from cdcore._utils.types import Integers, Positions, Reals

type Points = NDArray[np.complex128]
type Adjacency = "csr_array[np.float64]"

MAX_ITERATIONS = 120
REPULSION_SAMPLE = 150  # beyond so many points, each step repels from a sample
N_SITES = 30_000  # the places at which a disc may be centered
PRUNING_INTERVAL = 16  # discs; dropping the covered sites after each costs more than it saves
COLOR_GAP = 1.0  # between discs of one color, in radii of the smaller
GOLDEN_ANGLE = np.pi * (3 - 5**0.5)


def place_discs(
    links: Adjacency, radii: Reals, colors: Integers, random: np.random.Generator
) -> Points:
    """Return centers for discs of descending radii: none overlap, and linked ones lie close.

    Each disc in turn takes the free site that is nearest to its force-directed position, and if it
    can, one that is clear of the discs of its own color. The sites lie on a sunflower (Vogel)
    spiral, which covers the plane evenly.
    """
    targets = 1.1 * _equalize_density(_force_directed_layout(_normalize(links), random), radii**2)
    # A disc keeps later centers out of at most four times its area, so some site is always free.
    index = np.arange(N_SITES)
    sites = 2.1 * np.sqrt(radii @ radii * index / N_SITES) * np.exp(1j * GOLDEN_ANGLE * index)
    clearance = np.full(N_SITES, np.inf)
    color_clearance = np.full((colors.max() + 1, N_SITES), np.inf)
    centers = np.empty(len(radii), complex)
    for disc, radius in enumerate(radii):
        from_same_color = color_clearance[colors[disc]]
        is_free = clearance >= radius
        is_clear = is_free & (from_same_color >= (1 + COLOR_GAP) * radius)
        free = sites[is_clear if is_clear.any() else is_free]
        centers[disc] = free[np.abs(free - targets[disc]).argmin()]
        distances = np.abs(sites - centers[disc]) - radius
        np.minimum(from_same_color, distances, out=from_same_color)
        np.minimum(clearance, distances, out=clearance)
        if disc % PRUNING_INTERVAL == 0:
            usable = np.flatnonzero(clearance >= radii[-1])
            sites, clearance = sites[usable], clearance[usable]
            color_clearance = color_clearance.take(usable, axis=1)
    return centers


def disc_radii(sizes: Integers) -> Reals:
    """Return the radius of the disc that holds so many nodes."""
    return 1.15 * np.sqrt(sizes)


def place_nodes(
    adjacency: Adjacency, labels: Positions, centers: Points, random: np.random.Generator
) -> Points:
    """Lay each community out within its disc, turned to face the communities that it touches."""
    points = centers[labels]
    outside_pull = _attraction(adjacency, adjacency.sum(axis=1), points)
    for community in np.flatnonzero(np.bincount(labels) > 1):
        members = np.flatnonzero(labels == community)
        inside = _force_directed_layout(adjacency[members][:, members], random)
        inside = _remove_overlaps(_equalize_density(inside, np.ones(len(members))))
        # Orthogonal Procrustes: the reflection and rotation that best match the outside pull.
        pull = outside_pull[members]
        inside = max(inside, inside.conj(), key=lambda layout: abs(np.vdot(layout, pull)))
        points[members] += inside * np.exp(1j * np.angle(np.vdot(inside, pull)))
    return points


def as_xy(points: Points) -> Reals:
    """Return the points' x and y along a new last axis."""
    return np.stack((points.real, points.imag), axis=-1)


def _normalize(links: Adjacency) -> Adjacency:
    """Return ``D^-1/2 A D^-1/2``. On raw weights the large communities would crowd together."""
    roots: Reals = np.sqrt(links.sum(axis=1))
    arcs = links.tocoo()
    return csr_array(
        (arcs.data / roots[arcs.row] / roots[arcs.col], (arcs.row, arcs.col)), shape=links.shape
    )


def _attraction(adjacency: Adjacency, strengths: Reals, points: Points) -> Points:
    """Sum the weighted vectors from each point to its neighbors, given the sums of the rows."""
    return np.asarray(adjacency @ points - strengths * points)


def _force_directed_layout(adjacency: Adjacency, random: np.random.Generator) -> Points:
    """Let edges attract as springs and all points repel, while a temperature caps the steps."""
    n_points = adjacency.shape[0]
    points: Points = n_points**0.5 * (
        random.normal(size=n_points) + 1j * random.normal(size=n_points)
    )
    if n_points < 3:
        return points
    strengths: Reals = adjacency.sum(axis=1)
    unit = strengths.mean() / 8 or 1.0
    # Few points cannot tangle much, and a graph may have a thousand tiny communities.
    for temperature in n_points**0.5 * np.geomspace(1, 0.01, min(MAX_ITERATIONS, 8 * n_points)):
        others = points
        if n_points > REPULSION_SAMPLE:
            others = random.choice(points, REPULSION_SAMPLE, replace=False)
        offsets = points[:, None] - others
        squared_distances = offsets.real**2 + offsets.imag**2 + 0.01
        repulsion = (offsets * (1 / squared_distances)).mean(axis=1) * n_points
        attraction = _attraction(adjacency, strengths, points) / unit - 0.3 * points  # with gravity
        step = (repulsion + attraction) / (1 + strengths / unit)
        points += step * (temperature / np.maximum(np.abs(step), temperature))
    return points


def _equalize_density(points: Points, areas: Reals) -> Points:
    """Move points radially until discs of these squared radii would cover a disc evenly."""
    points = points - np.average(points, weights=areas)
    order = np.abs(points).argsort(kind="stable")
    radii = np.empty(len(points))
    radii[order] = np.sqrt(areas[order].cumsum() - areas[order] / 2)
    return np.asarray(radii * np.exp(1j * np.angle(points)))


def _remove_overlaps(points: Points) -> Points:
    """Push apart the nodes of a community that would overlap, and keep them within its disc."""
    max_radius = disc_radii(np.array([len(points)]))[0] - 0.8
    for _ in range(min(40, 4 * len(points))):
        one, other = KDTree(as_xy(points)).query_pairs(2.0, output_type="ndarray").T
        offsets = points[one] - points[other]
        push = 0.3 * (2.0 - np.abs(offsets)) * np.exp(1j * np.angle(offsets))
        np.add.at(points, one, push)
        np.subtract.at(points, other, push)
        points *= max_radius / np.maximum(np.abs(points), max_radius)
    return points
