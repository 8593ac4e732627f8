"""The PMA between two blocks of samples as they were counted."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array

from pmastat.affinity.batches import blocks
from pmastat.arrays import FloatArray

if TYPE_CHECKING:
    from pmastat.affinity.validation import Abundances

_COMMON_FILL = 0.35  # in more samples than this, a taxon is quicker to sum with its zeros
_FEW_TERMS = 20_000_000  # so few that building sparse arrays would take longer than summing them
_BATCH_PAIRS = 1 << 18


@dataclass(frozen=True)
class ShareBlock:
    """The shares of some samples: common taxa in a dense array, any rare ones in a sparse one."""

    common: FloatArray
    rare: csr_array | None

    @classmethod
    def of(cls, values: Abundances) -> ShareBlock:
        """From abundances on any scale. An empty sample gets no shares."""
        n_samples, n_taxa = values.shape
        totals = values.sum(axis=1)
        totals[totals == 0] = 1
        if isinstance(values, np.ndarray) and n_samples**2 * n_taxa <= _FEW_TERMS:
            return cls(values / totals[:, None], None)
        is_common = (values > 0).sum(axis=0) >= _COMMON_FILL * n_samples
        if isinstance(values, np.ndarray):
            common = values.compress(is_common, axis=1)
        else:
            common = values[:, is_common].toarray()
        common /= totals[:, None]
        if is_common.all():
            return cls(common, None)
        rare = csr_array(values[:, ~is_common] if is_common.any() else values)
        shares = rare.data / np.repeat(totals, np.diff(rare.indptr))
        return cls(common, csr_array((shares, rare.indices, rare.indptr), shape=rare.shape))

    def __getitem__(self, rows: slice) -> ShareBlock:
        return ShareBlock(self.common[rows], None if self.rare is None else self.rare[rows])

    def overlap(self, other: ShareBlock) -> FloatArray:
        """Σ min(p, q) for each sample p of this block and q of the other."""
        overlap = _dense_overlap(self.common, other.common)
        if self.rare is not None and other.rare is not None:
            _add_sparse_overlap(overlap, self.rare, other.rare)
        return overlap


def _dense_overlap(first: FloatArray, second: FloatArray) -> FloatArray:
    if first.size * len(second) <= _BATCH_PAIRS:  # too little work to repay the import below
        return np.asarray(np.minimum(first[:, None], second) @ np.ones(first.shape[1]))
    from scipy.spatial.distance import cdist, pdist, squareform

    if first is second:
        apart = squareform(pdist(first, "cityblock"))
    else:
        apart = cdist(first, second, "cityblock")
    # min(p, q) = (p + q - |p - q|) / 2
    overlap: FloatArray = np.add.outer(first.sum(axis=1), second.sum(axis=1))
    overlap -= apart
    overlap /= 2
    return overlap


def _add_sparse_overlap(overlap: FloatArray, first: csr_array, second: csr_array) -> None:
    """Visit only the pairs of samples that both hold a taxon."""
    holders = second.T.tocsr()
    n_pairs = np.diff(holders.indptr)[first.indices].sum()
    for batch in blocks(len(overlap), int(n_pairs) // len(overlap), _BATCH_PAIRS):
        rows = overlap[batch]
        bounds = first.indptr[batch.start : batch.stop + 1]
        cells = slice(bounds[0], bounds[-1])
        # One row for each cell of `first`, with the shares that `second` has of the same taxon.
        pairs = holders[first.indices[cells]]
        minima = np.repeat(first.data[cells], np.diff(pairs.indptr))
        np.minimum(minima, pairs.data, out=minima)
        # Joining the rows of a sample repeats columns, and toarray adds repeats up.
        by_sample = pairs.indptr[bounds - bounds[0]]
        rows += csr_array((minima, pairs.indices, by_sample), shape=rows.shape).toarray()
