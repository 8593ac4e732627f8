"""The one validated table that every reader produces."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pmastat.arrays import BoolArray, FloatArray
from pmastat.results import Result


@dataclass(frozen=True, eq=False, repr=False)
class CountTable(Result):
    """Abundances of taxa in samples, with what the file said about both.

    Attributes:
        counts: Samples by taxa, sparse; finite and non-negative. An empty sample keeps its row.
        samples: The key columns that name each sample, as text, in the file's order.
        taxa: The taxon names as first spelt in the file.
        is_count: For each sample, whether its values are numbers of individuals rather than
            percentages or densities.
        n: For each sample, the number of individuals counted: the row's total, or for
            percentages and densities the number that the file states, else NaN.
        metadata: The other columns that have one value in each sample, as text.
        site_columns: The columns of `samples` or `metadata` that replicates share; may be empty.
        ranks: For each taxon that has any, its names in the file's rank columns, by lower-case
            rank, from coarse to fine.
        repeats_taxa: For each sample, whether over a quarter of its taxa were listed repeatedly.
        source: The file's name, with the sheet if it has several.
        checksum: SHA-256 of the file; empty for data that came from memory.
        notes: What was recognised, summed and left out, in plain words.
    """

    counts: csr_array
    samples: pd.DataFrame
    taxa: tuple[str, ...]
    is_count: BoolArray
    n: FloatArray
    metadata: pd.DataFrame
    repeats_taxa: BoolArray
    site_columns: tuple[str, ...] = ()
    ranks: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    source: str = "the table"
    checksum: str = ""
    notes: tuple[str, ...] = ()

    @property
    def index(self) -> pd.Index:
        """The samples' labels, with one level for each key column."""
        return self.samples.set_index(list(self.samples.columns)).index

    @property
    def summary(self) -> str:
        """What was read, in one line."""
        return f"{self.source}: {len(self.samples)} samples, {len(self.taxa)} taxa"

    def to_frame(self) -> pd.DataFrame:
        """The table as a dense data frame, samples in rows."""
        return pd.DataFrame(np.asarray(self.counts.toarray()), index=self.index, columns=self.taxa)
