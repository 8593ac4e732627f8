import pytest

from pmastat.app.controls import DECIMAL, Control, as_they_are
from pmastat.app.outline import Outline
from pmastat.app.remedies import remedies

COLUMNS = as_they_are(["site", "Field crew"])
CONTROLS = [
    Control("sample", "Sample", COLUMNS, several=True),
    Control("ignore", "Disregard", COLUMNS, several=True),
    Control("values", "Values", as_they_are(["counts"])),
    DECIMAL,
]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            "Give --sample \"site,Field crew\" to keep them apart, or --ignore 'Field crew'.",
            [("sample", ("site", "Field crew")), ("ignore", ("Field crew",))],
        ),
        (
            "Say which with --decimal point or --decimal comma.",
            [("decimal", ("point",)), ("decimal", ("comma",))],
        ),
        ("Give --sample with one or more of site, or --ignore them.", []),
        ("Correct it, or leave out --values counts.", []),
    ],
)
def test_only_settings_that_a_message_spells_out_become_buttons(message, expected):
    assert [remedy[:2] for remedy in remedies(message, CONTROLS, Outline())] == expected
