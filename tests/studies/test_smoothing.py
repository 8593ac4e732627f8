import numpy as np
import pandas as pd
import pytest

from pmastat import InputError, smooth, study_smoothing
from pmastat.studies import smoothing

TABLE = {10: 3, 15: 6, 20: 8, 25: 5, 30: 2, 35: 1}


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(smoothing, "QUICK_SIZES", (25,))
    monkeypatch.setattr(smoothing, "QUICK_SAMPLES", 3)


def test_raw_frequencies_have_their_known_error_and_no_bias(monkeypatch):
    monkeypatch.setattr(smoothing, "ESTIMATORS", ("raw",))
    monkeypatch.setattr(smoothing, "QUICK_SAMPLES", 2000)
    errors = study_smoothing(quick=True, n_jobs=1).tables["errors"]
    exact = [(1 - f @ f) / 25 for f in smoothing.standard_targets().values()]
    assert (abs(errors["mise"] - exact) < 4 * errors["mise_se"]).all()
    assert (errors["squared_bias"] < 0.002 * errors["mise"]).all()


def test_mass_beyond_the_target_counts_as_error():
    case = smoothing._Case("", np.ones(3) / 3, 6, 1, np.random.SeedSequence(0), first=10)
    estimate, outside = smoothing._estimate("auto", np.array([1, 4, 1]), case)
    result = smooth({10: 1, 11: 4, 12: 1})
    np.testing.assert_array_equal(estimate, result.pmf([10, 11, 12]))
    assert outside == pytest.approx((result.pmf(np.r_[0:10, 13:30]) ** 2).sum())


def test_results_depend_on_the_seed_and_not_on_the_workers():
    data = smooth(TABLE, bin_width=5)
    one, two, other = (
        study_smoothing(data, quick=True, seed=seed, n_jobs=n_jobs)
        for seed, n_jobs in [(1, 1), (1, 2), (2, 1)]
    )
    pd.testing.assert_frame_equal(one.tables["errors"], two.tables["errors"])
    assert not one.tables["errors"].equals(other.tables["errors"])
    counted = one.tables["bias"].query("target == 'as counted' and estimator == 'auto'")
    assert counted["value"].tolist() == list(TABLE)


def test_labels_get_no_triangular_kernel():
    study = study_smoothing(smooth(list("aaabbcde")), quick=True, n_jobs=1)
    assert not study.to_frame()["estimator"].str.contains("triangular").any()


@pytest.mark.parametrize("observations", [[4, 4], [0, 5000]])
def test_data_too_narrow_or_wide_are_refused(observations):
    with pytest.raises(InputError, match="2 to 400 classes"):
        study_smoothing(smooth(observations))


@pytest.mark.parametrize("own", [False, True])
def test_the_command_writes_tables_and_figures(run, tmp_path, own):
    source = ["-", "--bin-width", 5] if own else []
    table = "value,count\n" + "".join(f"{value},{count}\n" for value, count in TABLE.items())
    outcome = run(
        "study", "smoothing", *source, "--quick", "--jobs", 1, "-o", tmp_path, stdin=table
    )
    assert ("as counted" if own else "zero-inflated") in outcome.stdout
    written = {path.name for path in tmp_path.iterdir()}
    assert written == {"summary.csv", "errors.csv", "bias.csv", "errors.png", "bias.png"}


def test_reading_options_need_a_file(run):
    assert "need a FILE" in run("study", "smoothing", "--column", "x").stderr
