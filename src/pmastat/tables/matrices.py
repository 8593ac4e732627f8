"""Arrays and sparse matrices, with their labels, as records."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse

from pmastat.affinity.validation import as_numbers, check_abundances
from pmastat.errors import InputError
from pmastat.tables.cells import Table
from pmastat.tables.records import Records
from pmastat.tables.request import Layout, Request
from pmastat.tables.workbook import frame_sheet


def is_matrix(source: object) -> bool:
    return isinstance(source, np.ndarray | list) or bool(issparse(source))


def _as_sparse(source: object) -> csr_array:
    values: Any = source if issparse(source) else as_numbers(source, "The matrix")
    if values.ndim != 2:
        raise InputError(f"A matrix needs two dimensions, but its shape is {values.shape}.")
    matrix: csr_array = csr_array(values).astype(np.float64)
    return matrix


def read_matrix(
    source: object,
    request: Request,
    sample_names: Iterable[object] | pd.DataFrame | None,
    taxon_names: Iterable[object] | None,
) -> Records:
    if taxon_names is None:
        raise InputError("A matrix needs its taxa in taxon_names.")
    matrix = _as_sparse(source)
    check_abundances(matrix, "matrix")
    if request.layout is Layout.TAXA_IN_ROWS:
        matrix = matrix.T.tocsr()

    taxa = [str(name).strip() for name in taxon_names]
    if not isinstance(sample_names, pd.DataFrame):
        labels = range(matrix.shape[0]) if sample_names is None else sample_names
        sample_names = pd.DataFrame({"sample": list(labels)})
    if matrix.shape != (len(sample_names), len(taxa)):
        raise InputError(
            f"The matrix has {matrix.shape[0]:,} samples and {matrix.shape[1]:,} taxa, but there "
            f"are {len(sample_names):,} sample_names and {len(taxa):,} taxon_names. If its rows "
            "are taxa, give layout='taxa-in-rows'."
        )
    sheet = frame_sheet("the matrix", sample_names)
    table = Table(tuple(sheet.row(0)), sheet.take_rows(slice(1, None)))
    if len(table) < len(sample_names) or "" in taxa:
        raise InputError("sample_names and taxon_names must have no blanks.")
    table = table.where(request.where)
    cells = matrix[table.body.row_numbers].tocoo()
    row, taxon = (axis.astype(np.int64) for axis in cells.coords)
    return Records(
        Layout.SAMPLES_IN_ROWS, table, list(range(sheet.width)), row, taxon, cells.data, taxa
    )
