import io
import json

import numpy as np
import pandas as pd
import pytest

from pmastat import estimate, pma_test, smooth

RNG = np.random.default_rng(0)
LENGTHS = {"[bold]": RNG.normal(80, 9, 60).round(1), "=1+1": RNG.normal(90, 9, 50).round(1)}


@pytest.fixture
def fish(tmp_path):
    rows = [(lake, length) for lake, lengths in LENGTHS.items() for length in lengths]
    pd.DataFrame(rows, columns=["lake", "length"]).to_csv(tmp_path / "fish.csv", index=False)
    return tmp_path / "fish.csv"


def test_csv_holds_the_library_s_values(run):
    options = ["--method", "ts", "--c", 0.3, "--arm", 2, "--no-normalize", "--format", "csv"]
    outcome = run("smooth", "-", *options, stdin="value,count\n1,4\n2,7\n4,2\n5,\n")
    expected = smooth([1, 2, 4], frequencies=[4, 7, 2], method="ts", c=0.3, arm=2, normalize=False)
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(outcome.stdout)), expected.to_frame())
    assert "1 row with a missing value left out" in outcome.stderr


def test_groups_show_bars_their_names_and_their_overlap(run, fish):
    shown = run("smooth", fish, "--by", "lake", "--bin-width", 5).stdout
    second, first = (smooth(lengths, bin_width=5) for lengths in LENGTHS.values())
    overlap, test = (
        estimate(first, reference=second),
        pma_test(first, reference=second, n_resamples=999),
    )
    pma, low, high = (f"{100 * value:.1f}" for value in (overlap.pma, overlap.low, overlap.high))
    expected = [*sorted(LENGTHS), pma, low, "to", high, f"{test.pvalue:.3f}"]
    assert shown.splitlines()[-1].split() == expected
    assert "Sample mean" in shown
    assert f"{LENGTHS['[bold]'].mean():.2f}" in shown
    assert "80 to <85" in shown
    assert "█" * 18 in shown
    assert max(map(len, shown.splitlines())) <= 80


def test_overlap_and_scores_as_tables(run, fish):
    common = ["smooth", fish, "--by", "lake", "--bin-width", 5]
    (pair,) = json.loads(run(*common, "--show", "overlap", "--format", "json").stdout)
    assert [pair["first"], pair["second"]] == sorted(LENGTHS)
    scores = json.loads(run(*common, "--show", "cv", "--format", "json").stdout)
    assert {row["method"] for row in scores} >= {"normal", "flexible", "raw"}
    assert "jln triangular" in run(*common, "--show", "cv", "--method", "jln").stdout


def test_a_wide_table_is_pooled_and_keeps_every_observation(run):
    values = [*np.random.default_rng(0).integers(1000, 3000, 300), 500_000]
    lines = run("smooth", "-", stdin="\n".join(map(str, values))).stdout.splitlines()
    rows = [line.split() for line in lines if " to " in line or line.startswith("higher")]
    assert len(rows) < 55
    assert any(line.startswith("Each row pools ") for line in lines)
    assert sum(int(row[3] if row[1] == "to" else row[1]) for row in rows) == 301


@pytest.mark.parametrize("show", ["distribution", "overlap", "cv"])
def test_figures_and_workbooks_are_written(run, fish, show):
    svg, book = fish.with_suffix(".svg"), fish.with_suffix(".xlsx")
    options = ["--by", "lake", "--bin-width", 5, "--show", show, "-o", svg, "-o", book]
    assert run("smooth", fish, *options).exit_code == 0
    assert "[bold]" in svg.read_text()
    assert "=1+1" in pd.read_excel(book).to_numpy()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--bin-width"),
        (["--bin-width", 1, "--show", "overlap"], "--by"),
        (["--bin-width", 1, "--kernel", "cmp"], "--method"),
        (
            ["--bin-width", 1, "--method", "ts", "--arm", 1, "--bandwidth", 1, "--show", "cv"],
            "Noth",
        ),
    ],
)
def test_errors_give_the_remedy(run, fish, options, message):
    outcome = run("smooth", fish, *options)
    assert outcome.exit_code == 2
    assert message in outcome.stderr


def test_weights_an_open_class_and_the_class_width_reach_the_file(run):
    text = "age|fish|factor\n0|30|1\n1|44|2.5\n2|27|2.5\n4+|9|4\n"
    options = ["--column", "age", "--count", "fish", "--weights", "factor", "--separator", "|"]
    outcome = run("smooth", "-", *options, "--bin-width", 1, "--format", "csv", stdin=text)
    expected = smooth(
        [0, 1, 2, "4+"], frequencies=[30, 44, 27, 9], weights=[1, 2.5, 2.5, 4], bin_width=1
    )
    frame = pd.read_csv(io.StringIO(outcome.stdout))
    pd.testing.assert_frame_equal(frame, expected.to_frame(), check_dtype=False)
    assert set(frame["class_width"]) == {1}
    assert "worth 96 observations" in outcome.stderr
    assert "\n4+ " in run("smooth", "-", *options, stdin=text).stdout


def test_several_files(run, tmp_path):
    for name, text in {"2023": "eggs\n1\n2\n", "2024": "eggs,count\n2,3\n"}.items():
        (tmp_path / f"{name}.csv").write_text(text)
    outcome = run("smooth", *sorted(tmp_path.iterdir()), "--by", "file", "--format", "csv")
    counts = pd.read_csv(io.StringIO(outcome.stdout)).groupby("file")["count"].sum()
    assert counts.to_dict() == {2023: 2, 2024: 3}
