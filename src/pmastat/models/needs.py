"""What a model's metrics ask for, and the taxon lists do not have."""

from collections.abc import Iterator, Sequence

from pmastat.errors import InputError, Placeholder, Remedy
from pmastat.metrics.metric import Metric
from pmastat.models.model import Model
from pmastat.tables.count_table import CountTable
from pmastat.taxa.grouping import taxa_of_label
from pmastat.taxa.names import name_key
from pmastat.taxa.taxonomy import Taxonomy
from pmastat.taxa.traits import Trait, has_trait, trait_headings
from pmastat.text import did_you_mean, listing

_LIST = Remedy("taxonomy", [Placeholder("FILE")], "Give such a list")


def unmet_needs(
    name: str, variants: Sequence[Model], table: CountTable, taxonomy: Taxonomy
) -> list[InputError]:
    """A question for each column, value or taxon without which a metric would come out as 0."""
    metrics = [metric for each in variants for metric in each.metrics]
    problems = [
        *_missing_columns(metrics, taxonomy),
        *_missing_values(metrics, taxonomy),
        *_unknown_taxa(metrics, table, taxonomy),
    ]
    return [InputError(f"The model {name} {text}", _LIST) for text in dict.fromkeys(problems)]


def _missing_columns(metrics: Sequence[Metric], taxonomy: Taxonomy) -> Iterator[str]:
    traits = dict.fromkeys(trait for metric in metrics for trait in metric.traits)
    if missing := [trait for trait in traits if not has_trait(taxonomy, trait)]:
        columns = f"{'column' if len(missing) == 1 else 'columns'} {' and '.join(missing)}"
        text = f"needs a taxon list with a column of names and the {columns}."
        if taxonomy.lists:
            others = listing(trait_headings(taxonomy)) or "none"
            text += f" Of such columns, {listing(taxonomy.sources)} has {others}."
        yield text


def _missing_values(metrics: Sequence[Metric], taxonomy: Taxonomy) -> Iterator[str]:
    for where in (metric.where for metric in metrics):
        if where and where.values and has_trait(taxonomy, where.trait):
            cells = Trait(taxonomy, where.trait).values
            if not any(map(where.is_in, cells)):
                yield (
                    f"needs a taxon list in which some taxon's {where.trait} is "
                    f"{' or '.join(where.values)}. That column has {listing(cells) or 'nothing'}."
                )


def _unknown_taxa(
    metrics: Sequence[Metric], table: CountTable, taxonomy: Taxonomy
) -> Iterator[str]:
    for taxon in dict.fromkeys(t for metric in metrics for t in metric.taxa + metric.excludes):
        is_known = taxonomy.knows(taxon) or taxa_of_label(taxon)
        if not is_known and name_key(taxon) not in map(name_key, table.taxa):
            hint = did_you_mean(taxon, map(str.capitalize, taxonomy.spellings()))
            yield f"names {taxon}: correct that, or give a taxon list that has it.{hint}"
