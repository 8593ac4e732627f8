"""Arrays and sparse matrices, with their labels."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse

from pmastat.affinity.validation import as_numbers, check_abundances
from pmastat.errors import InputError, Remedy
from pmastat.tables.sheet import Sheet
from pmastat.tables.sources.frames import frame_sheet


def is_matrix(source: object) -> bool:
    is_rows = isinstance(source, list) and all(
        isinstance(row, list | tuple | np.ndarray | int | float) for row in source
    )
    return is_rows or isinstance(source, np.ndarray) or bool(issparse(source))


def open_matrix(
    source: object,
    sample_names: Iterable[object] | pd.DataFrame | None,
    taxon_names: Iterable[object] | None,
    *,
    is_turned: bool,
) -> tuple[csr_array, Sheet, list[str]]:
    """The counts with samples in rows, the cells that describe the samples, and the taxa."""
    if taxon_names is None:
        raise InputError("must name the taxa of a matrix.", option="taxon_names")
    values: Any = source if issparse(source) else as_numbers(source, "The matrix")
    if values.ndim != 2:
        raise InputError(f"A matrix needs two dimensions, but its shape is {values.shape}.")
    matrix: csr_array = csr_array(values.T if is_turned else values).astype(np.float64)
    check_abundances(matrix, "matrix")
    taxa = [str(name).strip() for name in taxon_names]
    if not isinstance(sample_names, pd.DataFrame):
        labels = range(matrix.shape[0]) if sample_names is None else sample_names
        sample_names = pd.DataFrame({"sample": list(labels)})
    if matrix.shape != (len(sample_names), len(taxa)):
        message = (
            f"The matrix has {matrix.shape[0]:,} samples and {matrix.shape[1]:,} taxa, but there "
            f"are {len(sample_names):,} sample_names and {len(taxa):,} taxon_names."
        )
        if matrix.shape == (len(taxa), len(sample_names)) and not is_turned:
            raise InputError(message, Remedy("layout", "taxa-in-rows", "Its rows are taxa"))
        raise InputError(message)
    sheet = frame_sheet("the matrix", sample_names)
    if len(sheet) <= len(sample_names) or "" in taxa:
        raise InputError("sample_names and taxon_names must have no blanks.")
    return matrix, sheet, taxa
