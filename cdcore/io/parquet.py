"""Tables of edges in Parquet."""

from cdcore._inputs.columns import choose_columns, describe_columns, named_ends
from cdcore._inputs.edges import from_arrays
from cdcore._inputs.parts import Parts
from cdcore.io._options import Options
from cdcore.io._text import as_faults, import_extra


def parse_parquet(data: bytes, options: Options) -> Parts:
    """Return the graph in a Parquet file. Only the columns that make it are read."""
    arrow, parquet = (import_extra(name, "Parquet") for name in ("pyarrow", "pyarrow.parquet"))
    with as_faults("Parquet"):
        file = parquet.ParquetFile(arrow.BufferReader(data))
        fields = [each for each in file.schema_arrow if not each.name.startswith("__index_level")]
        # pandas stores its index after the other columns.
        index = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        fields.sort(key=lambda each: each.name not in index)
    header = [each.name for each in fields]
    kinds = arrow.types.is_integer, arrow.types.is_floating, arrow.types.is_decimal
    chosen = choose_columns(
        header,
        options.weight,
        lambda i: any(is_kind(fields[i].type) for is_kind in kinds),
        (options.source, options.target),
    )
    is_guess = options.source is None and not named_ends(header)
    if is_guess and len(header) > 4 and abs(len(header) - file.metadata.num_rows) < 2:
        raise ValueError("this looks like an adjacency matrix; for edges, give source= and target=")
    with as_faults("Parquet"):
        table = file.read([header[i] for i in chosen if i is not None])
        columns = [table[header[i]] for i in chosen if i is not None]
    for name, column in zip(table.column_names, table.columns, strict=True):
        if column.null_count:
            row = column.is_null().to_numpy().argmax() + 1
            raise ValueError(f"row {row} has no value in the column {name!r}")
        if arrow.types.is_nested(column.type):
            raise ValueError(f"the column {name!r} holds {column.type}, not names or numbers")
    source, target, *weights = (column.to_numpy() for column in columns)
    if source.dtype.kind.replace("u", "i") != target.dtype.kind.replace("u", "i"):
        types = " and ".join(str(column.type) for column in columns[:2])
        raise ValueError(f"the two columns of nodes have different types: {types}")
    parts = from_arrays(source, target, weights[0] if weights else None, None, options.repeats)
    return parts._replace(**describe_columns(header, chosen))
