"""Results with one value for each sample."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar, TypeAlias

import numpy as np

from pmastat.arrays import FloatArray
from pmastat.results import Result
from pmastat.text import counted

if TYPE_CHECKING:
    import pandas as pd

    PerSample: TypeAlias = float | FloatArray | pd.Series[float]
    """A float for one sample; for a batch a Series if the samples have labels, else an array."""


def labelled(values: FloatArray, samples: pd.Index | None, name: str) -> PerSample:
    """The values in the form that suits the input."""
    if values.ndim == 0:
        return float(values)
    if samples is None or values.shape != samples.shape:
        return values
    import pandas as pd

    return pd.Series(values, index=samples, name=name)


class PerSampleResult(Result):
    """A result whose `_COLUMNS` have a value for each sample, and whose `_SETTINGS` have one."""

    _COLUMNS: ClassVar[tuple[str, ...]]
    _SETTINGS: ClassVar[tuple[str, ...]] = ()
    samples: pd.Index | None

    def to_frame(self) -> pd.DataFrame:
        """One row for each sample."""
        import pandas as pd

        columns = self._columns()
        arrays = np.broadcast_arrays(*columns.values())
        data = {name: array.ravel() for name, array in zip(columns, arrays, strict=True)}
        shape = arrays[0].shape
        if self.samples is not None and shape[-1:] == self.samples.shape:
            rows = np.arange(arrays[0].size) % len(self.samples)
            return pd.DataFrame(data, index=self.samples[rows])
        if len(shape) > 1:
            return pd.DataFrame(data, index=pd.MultiIndex.from_product(list(map(range, shape))))
        return pd.DataFrame(data)

    def __repr__(self) -> str:
        columns = self._columns()
        settings = [f"{name}={getattr(self, name)}" for name in self._SETTINGS]
        if all(value.ndim == 0 for value in columns.values()):
            values = [f"{name}={_short(value.item())}" for name, value in columns.items()]
            return f"{type(self).__name__}({', '.join(values + settings)})"
        frame = self.to_frame()
        heading = ", ".join([counted(len(frame), "row"), *settings])
        return (
            f"{type(self).__name__}({heading})\n{frame.to_string(max_rows=20, float_format=_short)}"
        )

    def _columns(self) -> dict[str, FloatArray]:
        values = {name: getattr(self, name) for name in self._COLUMNS}
        return {name: np.asarray(value) for name, value in values.items() if value is not None}


def _short(value: float) -> str:
    if isinstance(value, int):
        return str(value)
    return f"{value:.3g}" if 0 < abs(value) < 0.01 else f"{value:.4f}"
