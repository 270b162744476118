"""pandas, polars and Arrow tables, read in place."""

from collections.abc import Sequence
from typing import Any

import narwhals as nw
import numpy as np

from ...knowledge.concepts import Array
from ...knowledge.errors import ExpertError
from ..table import Column, Table


class FrameColumn(Column):
    def __init__(self, frame: nw.DataFrame[Any], name: str) -> None:
        self._frame, self._name = frame, name

    @property
    def _series(self) -> nw.Series[Any]:
        return self._frame.get_column(self._name)

    def cells(self) -> Sequence[Any]:
        series = self._series
        cells = series.to_numpy() if series.dtype == nw.Float32 else series.to_list()
        return [None if blank else cell for cell, blank in zip(cells, series.is_null().to_list())]

    def numbers(self) -> Array | None:
        series = self._series
        if series.dtype == nw.Float32:  # by its shortest numeral, so that 0.1 is the 0.1 of a rule
            distinct, which = np.unique(series.to_numpy().astype(np.float32), return_inverse=True)
            return distinct.astype(str).astype(float)[which]
        return series.cast(nw.Float64).to_numpy().astype(float, copy=False) if series.dtype.is_numeric() else None

    def coded(self) -> tuple[list[Any], Array]:
        series = self._series
        if series.dtype.is_nested() or series.dtype in (nw.Object, nw.Float32, nw.Unknown):
            return super().coded()
        if self._frame.implementation.is_pandas_like():
            which, distinct = series.to_native().factorize()
            return [*distinct.tolist(), None], which
        series = series.cast(nw.String) if series.dtype in (nw.Categorical, nw.Enum) else series
        plain = series.dtype in (nw.String, nw.Boolean) or series.dtype.is_integer()  # others change on the way back
        if not plain or not (distinct := series.drop_nulls().unique().to_list()):
            return super().coded()
        which = series.replace_strict(distinct, list(range(len(distinct))), return_dtype=nw.Int32)
        return [*distinct, None], which.fill_null(-1).to_numpy()


def _without_views(native: Any) -> Any:
    """Arrow computes little on `string_view`, the type in which polars hands it text."""
    if not nw.dependencies.is_pyarrow_table(native):
        return native
    import pyarrow

    def plain(kind: Any) -> Any:
        if pyarrow.types.is_dictionary(kind):
            return pyarrow.dictionary(kind.index_type, plain(kind.value_type))
        return pyarrow.large_string() if str(kind) == "string_view" else kind

    return native.cast(pyarrow.schema([each.with_type(plain(each.type)) for each in native.schema]))


def of_frame(native: Any, **rest: Any) -> Table:
    try:
        frame = nw.from_native(_without_views(native))
    except TypeError:
        help = "give a path, a list of dicts, or a pandas, polars or Arrow table"
        raise ExpertError(f"this {type(native).__name__} is not a table of cases\n  help: {help}") from None
    except nw.exceptions.DuplicateError:
        names = list(getattr(native, "column_names", None) or native.columns)
        renamed = [str(place) for place in range(len(names))]
        native = (
            native.rename_columns(renamed) if hasattr(native, "rename_columns") else native.set_axis(renamed, axis=1)
        )
        return Table(list(map(str, names)), of_frame(native).columns, range(1, len(native) + 1), **rest)
    frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    columns = [FrameColumn(frame, name) for name in frame.columns]
    return Table(list(map(str, frame.columns)), columns, range(1, len(frame) + 1), **rest)
