"""Which two columns of a table hold the nodes."""

import re
from itertools import combinations, product

from cdcore._inputs.tables.column import Column, Kind, overlap, plain
from cdcore._inputs.tables.evidence import MAX_UNNAMED, Evidence
from cdcore._inputs.tables.shapes import are_sparse_counts, is_adjacency, is_square, is_two_mode
from cdcore._inputs.tables.weights import STRENGTH, WEIGHT

type Pair = tuple[int, int]

# Patterns for `plain` names.
NUMBERED = "(node|vertex|id)(id)?"
SOURCE = re.compile(rf"(source|src|from|start|origin)(node)?(id|name)?|{NUMBERED}[1a]")
TARGET = re.compile(rf"(target|dst|dest|destination|to|end)(node)?(id|name)?|{NUMBERED}[2b]")
ROW_ID = re.compile(r"(edge|row)?id|index")

TWO_MODE = (
    "a table of two kinds of node, as from crosstab. That needs bipartite=True and, unless many "
    "cells are empty or 0, format='matrix' for a file or to_numpy() for a frame"
)

# Small integers coincide by chance, so two columns must share this many values to look like nodes.
FEW_SHARED = 6
MANY_SHARED = 100  # are evidence even in a sample that is too thin for a high Jaccard index


def find_named_ends(table: Evidence) -> Pair | None:
    """Return the columns with the usual names of an edge's ends, if there is one of each."""
    ends = _match_names(table)
    if ends is None or len(table.data) < 3:
        return ends
    is_certain = table.names[ends[0]] == "source" and len(table.names) <= MAX_UNNAMED
    if not is_certain and are_sparse_counts(*(table.columns[index] for index in ends)):
        raise ValueError(
            f"this looks like {TWO_MODE}. If it lists edges, pass source={table.key(ends[0])}, "
            f"target={table.key(ends[1])}"
        )
    return ends


def _match_names(table: Evidence) -> Pair | None:
    names = table.names
    if not table.has_header:
        return None
    if names.count("source") == names.count("target") == 1:
        return names.index("source"), names.index("target")
    # `from` and `to` may bound a period.
    sources, targets = (
        [i for i in table.data if pattern.fullmatch(names[i]) and not table.columns[i].holds_times]
        for pattern in (SOURCE, TARGET)
    )
    if "u" in names and "v" in names and len(names) <= MAX_UNNAMED and not is_adjacency(table):
        sources.append(names.index("u"))
        targets.append(names.index("v"))
    if len(table.data) > 3:
        # In a wide table, `start` and `end` are as likely to bound an interval.
        sources = [i for i in sources if names[i] != "start"]
        targets = [i for i in targets if names[i] != "end"]
    if not (sources and targets):
        return None
    if len(sources) > 1 or len(targets) > 1:
        raise _refusal(table, sorted(sources + targets))
    return sources[0], targets[0]


def take_first_two(table: Evidence, weights: list[int], are_tuples: bool) -> Pair:
    """Return the first two columns besides the weights, if the values bear that out."""
    candidates = [index for index in table.data if index not in weights]
    if len(candidates) < 2:
        raise ValueError(
            f"expected two columns of nodes, but the columns are {table.listed()}; name the nodes "
            "with source= and target="
        )
    if not _are_ends(table, candidates, are_tuples):
        raise _refusal(table, candidates)
    return candidates[0], candidates[1]


def may_be_in_index(levels: list[Column], columns: list[Column]) -> bool:
    """Tell whether a frame's named index looks more like nodes than its first two columns do."""
    own = overlap(*columns[:2]).jaccard
    levels = [x for x in levels if _may_hold_nodes(x) and not ROW_ID.fullmatch(plain(x.name))]
    if own == 0 and not all(level.is_unique for level in levels):
        return True
    pairs = [*combinations(levels, 2), *product(levels, columns[:2])]
    return any(overlap(*pair).jaccard > own for pair in pairs)


def check_no_matrix(table: Evidence) -> None:
    """Refuse an adjacency matrix or a two-mode table, whose first columns could pass for edges."""
    is_matrix = is_adjacency(table)
    names_weights = any(WEIGHT.fullmatch(x) or STRENGTH.fullmatch(x) for x in table.names[:5])
    if names_weights and not is_matrix:
        return
    columns = [table.columns[index] for index in table.data]
    is_matrix = is_matrix or (len(columns) > 3 and is_square(columns))
    advice = []
    if is_matrix:
        advice.append(
            "this looks like an adjacency matrix: read a text file with format='matrix', or pass "
            "its numbers as a NumPy array."
        )
    if is_two_mode(table, columns):
        advice.append(f"It may also be {TWO_MODE}." if advice else f"this looks like {TWO_MODE}.")
    if not advice:
        return
    raise ValueError(
        f"{' '.join(advice)} If the columns {table.listed()} list edges, name the nodes, as in "
        + _best_options(table, table.data)
    )


def _are_ends(table: Evidence, candidates: list[int], are_tuples: bool) -> bool:
    first, second, *others = (table.columns[index] for index in candidates)
    if not first.count_rows():
        return True
    if _lacks_an_end(table, candidates) or _are_measurements(first, second):
        return False
    if not others:
        return True
    if len(table.columns) > MAX_UNNAMED:
        return False
    if first.is_time != second.is_time or first.has_fractions != second.has_fractions:
        return False
    is_row_number = first.is_counter and not _is_path(first, second)
    if table.has_header and (is_row_number or _is_row_id(first, second)):
        return False
    if len(table.data) == 3 and others[0].has_numbers and not others[0].is_named_id:
        return _is_u_v_w(first, second, others[0], are_tuples, table.has_header)
    if is_row_number or not _may_hold_nodes(first):
        return False

    if not any(map(_may_hold_nodes, others)):
        return True
    # An edge's own id shares its values with numbered nodes, but is no end.
    rivals = [
        table.columns[index]
        for index in candidates[2:]
        if _may_hold_nodes(table.columns[index]) and not ROW_ID.fullmatch(table.names[index])
    ]
    own, *scores = (overlap(*pair).jaccard for pair in combinations((first, second, *rivals), 2))
    return own > 2 * max(scores, default=0)


def _lacks_an_end(table: Evidence, candidates: list[int]) -> bool:
    """Recognize ``Source,Type,Weight``: one end is named, and the next column is no other end."""
    names = {table.names[index] for index in candidates[:2]}
    if len(table.data) == 2 or names.isdisjoint(("source", "target")):
        return False
    return not overlap(*(table.columns[index] for index in candidates[:2])).n_shared


def _are_measurements(first: Column, second: Column) -> bool:
    """Recognize coordinates or scores. Fractions that name nodes would occur at both ends."""
    has_fractions = first.has_fractions or second.has_fractions
    return has_fractions and first.count_rows() > 2 and not overlap(first, second).n_shared


def _is_row_id(column: Column, following: Column) -> bool:
    return column.is_named_id and not following.is_named_id and column.is_unique


def _is_u_v_w(
    first: Column, second: Column, third: Column, are_tuples: bool, has_header: bool
) -> bool:
    """Take two columns and a number for ends and a weight, unless the values speak against it."""
    if not _may_hold_nodes(third):
        return True
    if first.is_counter and len(third.distinct) > 1:
        own, rival = overlap(first, second).jaccard, overlap(second, third).jaccard
        if _is_path(first, second):  # or row numbers beside a cycle
            return are_tuples or rival < 1 or own == 1
        return are_tuples and rival < 0.5

    own = overlap(first, second).jaccard
    # Ids and times come first. Where the first column could be one, fewer shared values will do.
    is_clock = own == 0 and len(first.distinct) > 1 and _is_ascending(first)
    may_be_id = is_clock or first.is_unique or first.kind is not second.kind or has_header
    min_shared = 2 if may_be_id and not are_tuples else FEW_SHARED
    for end, suspect in (second, first), (first, second):
        rival, n_shared = overlap(end, third)
        if suspect.is_unique and n_shared >= FEW_SHARED:
            # A column without repeats is an end only in a tree or a cycle, and more often a key.
            is_better = rival > own and (rival > 0.1 or n_shared >= MANY_SHARED)
        else:
            is_clear = n_shared >= MANY_SHARED or (n_shared >= min_shared and rival >= 0.5)
            is_better = is_clear and rival > 2 * own
        if is_better:
            return False
    return True


def _is_ascending(column: Column) -> bool:
    return column.numbers == sorted(column.numbers)


def _may_hold_nodes(column: Column) -> bool:
    return not (column.is_time or column.has_fractions or column.kind is Kind.FLAG)


def _is_path(first: Column, second: Column) -> bool:
    """Tell a path or a cycle, whose nodes count the rows, from row numbers beside nodes."""
    return second.is_unique and overlap(first, second).jaccard >= 0.5


def _refusal(table: Evidence, candidates: list[int]) -> ValueError:
    return ValueError(
        f"cannot tell which of the columns {table.listed()} hold the nodes; name them, as in "
        + _best_options(table, candidates)
    )


def _best_options(table: Evidence, candidates: list[int]) -> str:
    """Spell the options for the two columns that look most like the ends of edges."""
    leading = [table.columns[index] for index in candidates[:2]]
    if len(candidates) > 2 and _is_row_id(*leading):
        candidates = candidates[1:]

    def likeness(pair: Pair) -> tuple[bool, float, bool]:
        one, other = (table.columns[index] for index in pair)
        are_plausible = all(
            _may_hold_nodes(each) and not each.is_counter and len(each.distinct) > 1
            for each in (one, other)
        )
        jaccard = overlap(one, other).jaccard
        return are_plausible and jaccard > 0, jaccard, are_plausible and one.kind is other.kind

    # Of equals, the last pair wins, since ids come first.
    source, target = max(reversed([*combinations(candidates[:MAX_UNNAMED], 2)]), key=likeness)
    return f"source={table.key(source)}, target={table.key(target)}"
