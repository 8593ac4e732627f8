import pytest

from pmastat.app.job import Job
from pmastat.app.plan import PlanTab
from pmastat.app.smooth import SmoothTab
from pmastat.app.uploads import Upload
from tests.app.using import AWKWARD, Page, assert_reproduced, send, upload


def test_a_plan_is_reproduced_by_its_command(run, tmp_path):
    tab = send(PlanTab(Job()), "set", "model", ["ny-riffle"])
    choices = {"n": ["100", "1000"], "replicates": ["3"], "drop": ["0.2"], "field_sd": ["0.045"]}
    for option, values in (choices | {"replicate_cost": ["50"]}).items():
        tab = send(tab, "set", option, values)
    assert tab.plan.designs[["n", "replicates"]].to_numpy().tolist() == [[100, 3], [1000, 3]]
    text = Page(tab).text
    assert "drop of 20 points" in text
    assert "Field SD 4.5 points" in text
    assert_reproduced(tab, run, tmp_path)


def test_a_model_with_stream_types_asks_for_one(run, tmp_path):
    run("example", tmp_path)
    path = tmp_path / "types.toml"
    build = ["model", "build", tmp_path / "reference.csv", "--where", "condition=reference"]
    run(*build, "--by", "stream_type", "-o", path)
    tab = PlanTab(Job(model=Upload(path.name, path.read_bytes())))
    assert [set(control.choices) for control in tab.blamed] == [{"stony", "sandy"}]
    assert_reproduced(send(tab, "set", "stream_type", ["sandy"]), run, tmp_path)


@pytest.mark.parametrize(
    ("option", "value", "heading"),
    [
        ("bin_width", "5", "Smoothed %"),
        ("show", "overlap", "Overlap (PMA) %"),
        ("show", "cv", "Best bandwidth"),
    ],
)
def test_a_smoothing_is_reproduced_by_its_command(option, value, heading, run, tmp_path):
    tab = send(send(SmoothTab(Job()), "example"), "set", option, [value])
    assert heading in Page(tab).text
    assert_reproduced(tab, run, tmp_path)


def test_an_unclear_column_is_asked_for():
    tab = SmoothTab(Job(upload("fish.csv", "length,girth\n61,20\n68,22\n75,22\n")))
    assert "column" in [control.option for control in tab.blamed]
    assert send(tab, "set", "column", ["girth"]).smoothed[()].n == 3


def test_awkward_groups_stay_text():
    rows = [f"{name},{value}" for name in AWKWARD for value in (1, 2, 2, 4)]
    tab = SmoothTab(Job(upload("eggs.csv", "\n".join(["site,eggs", *rows]))))
    page = Page(send(send(tab, "set", "column", ["eggs"]), "set", "by", ["site"]))
    assert "script" not in page.tags
    assert all(name in page.text for name in AWKWARD)
