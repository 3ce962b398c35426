"""What workers do with a file: inferring its layout, splitting it into batches, and reading one."""

import gzip
import os
import re
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from fsspec.utils import read_block

from cdcore._inputs.edges import Records
from cdcore._inputs.rules import Rules
from cdcore._inputs.tables.choice import Choice
from cdcore.distributed._listing import File
from cdcore.distributed._sharded import ranges_of
from cdcore.io._options import Options
from cdcore.io._text.source import (
    OpenQuoteError,
    as_faults,
    decode,
    is_gzip,
    naming_errors,
    unzipped,
)
from cdcore.io._text.table import Table
from cdcore.io.formats import FORMATS, recognize
from cdcore.io.formats.edgelist import EdgeListLayout, infer_layout, read_part, read_rows
from cdcore.io.formats.parquet import ParquetTable

TEXT_BATCH = 1 << 24  # bytes
PARQUET_BATCH = 1 << 21  # rows
# Bytes at the start of a text from which to choose its columns, and to find only its header.
EVIDENCE, HEAD = 1 << 22, 1 << 16


class ParquetLayout(NamedTuple):
    """The columns of a Parquet file, and those of its edges."""

    column_names: list[str]
    choice: Choice

    def describe(self, weight: object) -> dict[str, Any]:
        """Say which columns were used, as fields of `GraphInfo`."""
        return self.choice.describe(self.column_names)


FileLayout = EdgeListLayout | ParquetLayout


class Part(NamedTuple):
    """A batch of a file: groups of rows in Parquet, bytes of a text, or with None all of it."""

    file: File
    layout: FileLayout
    extent: range | None = None


def split_file(file: File, options: Options, *, chooses_columns: bool) -> list[Part]:
    """Infer a file's layout from its beginning, and split it into batches."""
    path = Path(file.path)
    with naming_errors(file.path), file.system.open(file.path) as raw:
        is_zipped = is_gzip(path, raw.read(2))
        size = raw.seek(0, os.SEEK_END)
        raw.seek(0)
        stream = gzip.GzipFile(fileobj=raw) if is_zipped else raw
        n_wanted = EVIDENCE if chooses_columns else HEAD
        with as_faults("a file"):
            head = stream.read(n_wanted)
        if _format_of(path, head, options.encoding) == "parquet":
            return _split_parquet(file, head + stream.read() if is_zipped else raw, options)

        found = _layout_of_head(head, options) if len(head) == n_wanted else None
        if found is None:
            raw.seek(0)
            text = decode(unzipped(path, raw.read()), options.encoding)
            return [Part(file, infer_layout(text, options)[1])]
        table, layout = found
        # Gzip, text such as UTF-16, and lines that end in CR alone are read from the start.
        if size <= TEXT_BATCH or is_zipped or b"\0" in head or b"\n" not in head:
            return [Part(file, layout)]
        read_rows(table, layout, Rules())  # only to learn the decimal mark
    layout = layout._replace(syntax=layout.syntax._replace(decimal=table.decimal or "."))
    n_batches = ceil(size / TEXT_BATCH)
    step = ceil(size / n_batches)
    return [Part(file, layout, range(start, start + step)) for start in range(0, size, step)]


def read_batch(part: Part, options: Options) -> Records | None:
    """Read a batch by its layout. Return None if it was cut inside a quoted field."""
    file, layout, extent = part
    with naming_errors(file.path), file.system.open(file.path) as stream:
        if extent is None:
            data = unzipped(Path(file.path), stream.read())
            if isinstance(layout, ParquetLayout):
                return ParquetTable(data).edges(layout.choice, Rules())
            text = decode(data, options.encoding)
            return read_part(text, layout, options.weight, is_first=True)
        if isinstance(layout, ParquetLayout):
            return ParquetTable(stream, extent).edges(layout.choice, Rules())
        try:
            text = decode(read_block(stream, extent.start, len(extent), b"\n"), options.encoding)
            return read_part(text, layout, options.weight, is_first=not extent.start)
        except OpenQuoteError:
            return None
        except ValueError as error:
            n_before = _count_lines(stream, extent.start)
            in_file = re.sub(r"(?<=^line )\d+", lambda x: str(int(x[0]) + n_before), str(error))
            raise ValueError(in_file) from None


def _format_of(path: Path, data: bytes, encoding: str) -> str:
    name = recognize(path, data, encoding)
    if name not in ("edgelist", "parquet"):
        title = FORMATS[name].title
        raise ValueError(f"it is {title}, but a cluster reads only edge lists and Parquet")
    return name


def _split_parquet(file: File, content: Any, options: Options) -> list[Part]:
    if isinstance(content, bytes):
        table = ParquetTable(content)
        return [Part(file, ParquetLayout(table.header, table.choose(options.selection)))]
    sizes = np.array(ParquetTable(content).sizes, np.int64)
    extents = [range(*each) for each in ranges_of(sizes, 1 + int(sizes.sum()) // PARQUET_BATCH)]
    first = ParquetTable(content, extents[0])
    layout = ParquetLayout(first.header, first.choose(options.selection))
    return [Part(file, layout, extent) for extent in extents]


def _layout_of_head(head: bytes, options: Options) -> tuple[Table, EdgeListLayout] | None:
    """Infer a layout from a text's first lines. Return None if those do not show it."""
    text = decode(head, options.encoding, errors="ignore")  # the batches report any such error
    try:
        table, layout = infer_layout(text[: max(text.rfind("\n"), text.rfind("\r")) + 1], options)
    except OpenQuoteError:
        return None
    return (table, layout) if len(table) else None


def _count_lines(stream: Any, start: int) -> int:
    """Count the lines before the batch that starts near a byte offset."""
    offsets = range(0, start, TEXT_BATCH)
    blocks = (read_block(stream, at, min(TEXT_BATCH, start - at), b"\n") for at in offsets)
    return sum(block.count(b"\n") for block in blocks)
