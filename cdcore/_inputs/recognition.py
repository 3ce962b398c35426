"""Recognizing the objects of other libraries, none of which is imported."""

import sys


def is_instance(data: object, module: str, *classes: str) -> bool:
    """Test for a library's classes without importing it: an instance proves that it is loaded."""
    loaded = sys.modules.get(module)
    return isinstance(data, tuple(getattr(loaded, name, ()) for name in classes))


def is_frame(data: object) -> bool:
    """Recognize a pandas or Polars table."""
    return is_instance(data, "pandas", "DataFrame") or is_instance(data, "polars", "DataFrame")


def check_not_lazy(data: object) -> None:
    """Refuse a table whose rows are yet to be computed."""
    if is_instance(data, "polars", "LazyFrame"):
        raise TypeError("a LazyFrame has no rows yet: pass frame.collect()")
    if is_instance(data, "dask.dataframe", "DataFrame"):
        raise TypeError(
            "a Dask DataFrame has no rows yet: pass frame.compute(); cdcore.distributed takes "
            "edges as they are"
        )
