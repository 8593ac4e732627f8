"""Tables with a row for each taxon and a column for each sample."""

from dataclasses import replace

import numpy as np

from pmastat.errors import InputError
from pmastat.tables import headings
from pmastat.tables.cells import Table
from pmastat.tables.extra_rows import without_repeated_headers
from pmastat.tables.headings import KEY_ROLES, TAXON_ROLES, VALUE_ROLES, role
from pmastat.tables.layouts import Plan
from pmastat.tables.mixtures import check_one_method
from pmastat.tables.records import Records
from pmastat.tables.request import Layout, Request
from pmastat.tables.sample_columns import derived_values, sample_columns
from pmastat.tables.sheet import Sheet
from pmastat.tables.spanning import spread_over_parts
from pmastat.tables.spellings import is_year
from pmastat.tables.taxon_columns import row_taxa
from pmastat.tables.wide import read_wide
from pmastat.text import fold, listing

_MOST_METADATA_ROWS = 60


def read_transposed(plan: Plan, request: Request) -> Records:
    """Turn the sheet so that samples are in rows, and read that."""
    heading = _row_of_headings(plan)
    below = Table.under(plan.sheet, heading, request.decimal)
    if not len(below):
        raise InputError(f"{below.source} has a header but no rows of data.")
    below = without_repeated_headers(below)
    on_taxa = {
        name: values
        for name, values in request.where.items()
        if below.find(name) is not None and role(name) not in KEY_ROLES
    }
    below = below.where(on_taxa)
    check_one_method(below, request)
    taxa = row_taxa(below, plan.reading.taxon)
    names = [taxa.names[index] for index in taxa.index]
    start = _first_taxon(below, names, request)

    top = plan.sheet.take_rows(np.array(_rows_above(plan, heading)))
    samples = sample_columns(below.take(slice(start, None)), top, plan.reading.taxon, request)
    if len(top) > 1 and headings.are_stage_labels(top.take_columns(samples).row(-1)):
        top = spread_over_parts(top, samples)
    labels = _labels(top, samples)
    labels += [name or _beside(below.body, row, samples) for row, name in enumerate(names)]
    whole = replace(
        plan.sheet,
        codes=np.vstack([top.codes, below.body.codes]),
        row_numbers=np.concatenate([top.row_numbers, below.body.row_numbers]),
    ).take_columns(samples)

    # A row with no cells under the samples is a heading within the list of taxa.
    kept = np.flatnonzero(
        whole.codes.any(axis=1) & np.array([label is not None for label in labels])
    )
    turned = whole.take_rows(kept).transpose()
    table = replace(below, names=tuple(labels[row] or "" for row in kept), body=turned, units=())
    on_samples = {name: values for name, values in request.where.items() if name not in on_taxa}
    ignored = tuple(name for name in request.ignore if below.find(name) is None)
    records = read_wide(
        table,
        replace(request, where=on_samples, ignore=ignored),
        described=np.flatnonzero(kept < len(top) + start).tolist(),
    )
    skipped = [
        below.names[column]
        for column in sorted(set(range(len(below.names))) - {*samples, plan.reading.taxon})
        if below.names[column] and (below.is_numeric(column) or not role(below.names[column]))
    ]
    notes = [f"Not read as samples: {listing(skipped, 20)}."] if skipped else []
    kinds = {derived_values(below, column) for column in samples}
    return replace(
        records,
        layout=Layout.TAXA_IN_ROWS,
        ranks=taxa.ranks,
        stated_values=records.stated_values or (kinds.pop() if len(kinds) == 1 else None),
        notes=(*records.notes, *notes, *taxa.notes),
    )


def _row_of_headings(plan: Plan) -> int:
    """The row that says Taxon or Family, which may lie under rows that describe the samples."""
    column = plan.sheet.codes[plan.header : plan.header + _MOST_METADATA_ROWS, plan.reading.taxon]
    found = (row for row, text in enumerate(plan.sheet.texts[column]) if role(text) in TAXON_ROLES)
    return plan.header + next(found, 0)


def _rows_above(plan: Plan, heading: int) -> list[int]:
    """The rows down to the headings that say something of each sample, without the titles."""
    rows = []
    headed = [text for text in plan.sheet.row(heading)[plan.reading.taxon + 1 :] if text]
    for row in range(heading):
        texts = plan.sheet.row(row)
        beyond = [text for text in texts[plan.reading.taxon + 1 :] if text]
        label = next((text for text in reversed(texts[: plan.reading.taxon + 1]) if text), "")
        is_labelled = role(label) is not None or not label or len(beyond) == len(headed)
        is_form = any(text.endswith(":") for text in beyond)
        if row >= plan.header or (len(beyond) > 1 and is_labelled and not is_form):
            rows.append(row)
    return [*rows, heading]


def _first_taxon(below: Table, names: list[str], request: Request) -> int:
    """How many rows lead the taxa whose label stands outside the column of names."""
    for row, name in enumerate(names[:_MOST_METADATA_ROWS]):
        if name or any(map(request.names.recognises, below.body.row(row)[:3])):
            return row
    return 0


def _labels(top: Sheet, samples: list[int]) -> list[str | None]:
    """What each row above the taxa says of the samples; None if it only says Count."""
    labels: list[str | None] = []
    for row in range(len(top)):
        label = _beside(top, row, samples)
        values = [text for text in top.take_columns(samples).row(row) if text]
        if (
            all(role(text) in VALUE_ROLES or fold(text) == "raw" for text in values)
            and len(top) > 1
        ):
            labels.append(None)
        elif role(label) in KEY_ROLES or (label and row < len(top) - 1):
            labels.append(label.rstrip(":"))
        elif headings.are_stage_labels(values) and row > 0:
            labels.append("life stage")
        elif _are_replicates(values) and row > 0:
            labels.append("replicate")
        elif all(map(is_year, values)) and len(top) > 1:
            labels.append("year")
        else:
            labels.append("sample" if row == len(top) - 1 else "")
    return labels


def _are_replicates(labels: list[str]) -> bool:
    """Rep 1, Rep 2; or 1, 2, 1, 2 under a row of sites."""
    recur = len(set(labels)) < len(labels) and all(len(label) == 1 for label in labels)
    return recur or all(map(headings.is_replicate_label, labels))


def _beside(sheet: Sheet, row: int, samples: list[int]) -> str:
    """A row's label: the nearest text before its samples, or else after them."""
    cells = (
        sheet.codes[row, : samples[0]][::-1] if samples[0] else sheet.codes[row, samples[-1] + 1 :]
    )
    texts = [str(text) for text in sheet.texts[cells] if text]
    return next((text for text in texts if role(text) in KEY_ROLES), texts[0] if texts else "")
