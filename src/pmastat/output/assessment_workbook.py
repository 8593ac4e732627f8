"""An assessment as a workbook."""

from pathlib import Path

import pandas as pd

from pmastat.assessment.result import Assessment
from pmastat.output.colours import VERDICT_COLOURS, class_colours
from pmastat.output.methods import methods_paragraph, provenance
from pmastat.output.workbook import MAX_ROWS, Sheet, write_workbook

_PROPORTIONS = [
    *("pma", "pma_at_depth", "confidence", "corrected", "expected_at_model"),
    *("counting_low", "counting_high", "observed_share", "model_share", "shortfall"),
]
_ON_GRADED_SCALE = ["sd", "site_low", "site_high"]


def write_assessment_workbook(assessment: Assessment, path: Path) -> None:
    """Write sheets for the sites, samples, groups, taxon placement and methods."""
    model = assessment.model
    colours = class_colours(model.classes)
    percent = [*_PROPORTIONS, *(f"p_{name}" for name in colours)]
    percent += [] if model.reference else _ON_GRADED_SCALE
    fills = {"status": colours, "verdict": VERDICT_COLOURS}
    facts = [("Result", assessment.conclusion), ("Methods", methods_paragraph(assessment))]
    facts += provenance(assessment)

    def results(name: str, frame: pd.DataFrame, keys: pd.DataFrame) -> Sheet:
        return Sheet(name, frame, percent, frozen_columns=keys.shape[1], fills=fills)

    sheets = [
        results("Sites", assessment.sites, assessment.site_layout.keys),
        results("Samples", assessment.samples, assessment.table.samples),
    ]
    if assessment.shares.size <= MAX_ROWS:
        sheets.append(results("Groups", assessment.groups, assessment.table.samples))
    else:
        facts.append(
            ("Groups", "Too many rows for a sheet. Write them with --per group -o groups.csv.")
        )
    methods = pd.DataFrame(facts, columns=["item", "detail"])
    sheets += [Sheet("Taxa", assessment.placement.to_frame()), Sheet("Methods", methods, wrap=True)]
    write_workbook(sheets, path)
