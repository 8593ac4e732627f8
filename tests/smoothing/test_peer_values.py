"""Values from the R packages Ake and Disake, and from statsmodels."""

import json

import numpy as np
import pytest

from pmastat import smooth
from pmastat.smoothing.bandwidth import KERNELS, candidates, cross_validate
from pmastat.smoothing.estimators import Estimator
from pmastat.smoothing.matrix import DiracMatrix
from pmastat.smoothing.sample import Sample

NAMES = {
    "bino": "binomial",
    "triang": "triangular",
    "dirDU": "dirac",
    "wang_ryzin": "wang-van-ryzin",
    "aitchison_aitken": "dirac",
}
AS_PUBLISHED = {"method": "plain", "rescale": False, "normalize": False}


def load(data, peer):
    return json.loads((data / "golden" / f"{peer}_reference.json").read_text())


def cases(data, peer):
    samples = load(data, peer)["samples"].values()
    return [(sample, case) for sample in samples for case in sample["cases"]]


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("peer", ["ake", "statsmodels"])
def test_kernel_values(data, peer):
    for case in load(data, peer)["kernel_values"]:
        name, h, y = NAMES[case["kernel"]], np.array([case["h"]]), np.array(case["t"], dtype=int)
        if name == "dirac":
            m = case.get("c") or case["num_levels"]
            matrix = DiracMatrix(h, Sample(np.array([0]), np.ones(1), 0, m - 1))
            same, other = matrix.apply(np.ones((1, 1, 1)))[0, :2, 0]
            found = np.where(y == case["x"], same, other)
        else:
            kernel = candidates(KERNELS[name], h, np.array([case.get("a", 1)]))
            found = kernel.weights(np.array([case["x"]]), y)[0, 0]
        assert_close(found, case["k"])


def test_ake_estimates(data):
    for sample, case in cases(data, "ake"):
        for estimate in case["estimates"]:
            for normalize, column in (False, "raw"), (True, "normalised"):
                result = smooth(
                    sample["values"],
                    frequencies=sample["counts"],
                    support=case["support"],
                    kernel=NAMES[case["kernel"]],
                    bandwidth=estimate["h"],
                    arm=case.get("a"),
                    **AS_PUBLISHED | {"normalize": normalize},
                )
                assert_close(result.probabilities, estimate[column])


def test_ake_cv_scores(data):
    for sample, case in cases(data, "ake"):
        counts = np.array(sample["counts"], dtype=float)
        table = Sample(np.array(sample["values"]), counts, 0, case["support"][-1])
        kind = KERNELS[NAMES[case["kernel"]]]
        for curve in case["cv"], case["cv_default_grid"]:
            h = np.array(curve["h"])
            valid = h <= kind.limit  # Ake's own grid for the Dirac kernel runs past 1
            kernel = candidates(kind, h[valid], np.array([case.get("a", 1)]))
            scores = cross_validate(Estimator(**AS_PUBLISHED), kernel, table)
            assert_close(scores, np.array(curve["value"])[valid])


def test_statsmodels_estimates(data):
    for sample, case in cases(data, "statsmodels"):
        support = [int(value) for value in case["support"]]
        for estimate in case["estimates"]:
            result = smooth(
                sample["values"],
                frequencies=sample["counts"],
                support=support,
                kernel="wang-van-ryzin" if case["var_type"] == "o" else "dirac",
                bandwidth=estimate["h"],
                **AS_PUBLISHED,
            )
            assert_close(result.pmf(support), estimate["pdf"])


def test_statsmodels_cv_scores_where_they_are_the_true_criterion(data):
    """It sums over the observed values only, which is the whole support if they have no gaps."""
    sample, case = next(
        (sample, case) for sample, case in cases(data, "statsmodels") if case["var_type"] == "o"
    )
    values, counts = np.array(sample["values"]), np.array(sample["counts"], dtype=float)
    assert (np.diff(values) == 1).all()
    kernel = KERNELS["wang-van-ryzin"](np.array(case["cv"]["h"]))
    table = Sample(values, counts, values[0], values[-1])
    scores = cross_validate(Estimator(**AS_PUBLISHED), kernel, table)
    assert_close(scores, case["cv"]["imse_as_shipped"])
