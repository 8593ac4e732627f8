import pickle
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from scipy.stats import gmean, norm

from pmastat import InputError, SmoothedPMF, smooth_joint, smooth_joint_table

METHODS = ("auto", "plain", "ts", "jln")
STOCKS = ("rock_bass", "drum")


def simulated(n, seed=0, oldest=10, growth=0.25, mortality=0.4):
    """Von Bertalanffy growth, with year classes of uneven strength."""
    ages = np.arange(1, oldest + 1)
    strength = np.exp(np.random.default_rng(oldest).normal(-mortality * ages, 0.7))
    rng = np.random.default_rng(seed)
    age = rng.choice(ages, n, p=strength / strength.sum())
    length = 500 * (1 - np.exp(-growth * (age + 0.5))) * rng.normal(1, 0.08, n)
    return pd.DataFrame({"tl": length.round().astype(int), "age": age})


FISH = simulated(200)


def stock(data, name):
    return pd.read_csv(data / "counts" / f"{name}_age_length.csv")


def true_key(fish):
    table = pd.crosstab(fish["tl"] // 10 * 10, fish["age"])
    return table.div(table.sum(axis=1), axis=0), table.sum(axis=1) / len(fish)


def error_ratio(fish, n, replications=15):
    """Squared error of age given length over the raw key's, whose empty rows get the mean row."""
    truth, shares = true_key(fish)
    rng, errors = np.random.default_rng(n), np.zeros(2)
    for _ in range(replications):
        sample = fish.sample(n, replace=True, random_state=rng)
        raw = true_key(sample)[0].reindex(columns=truth.columns, fill_value=0).reindex(truth.index)
        raw = raw.fillna(sample["age"].value_counts(normalize=True)).fillna(0)
        result = smooth_joint(sample["tl"], sample["age"], bin_width=10)
        joint = result.pmf(truth.index.to_numpy()[:, None], truth.columns)
        key = joint / result.marginal.pmf(truth.index)[:, None]
        errors += [shares @ ((each - truth) ** 2).sum(axis=1) for each in (key, raw)]
    return errors[0] / errors[1]


def test_a_large_sample_s_key_is_about_as_good_as_its_raw_one(data):
    fish = stock(data, "rock_bass")
    assert error_ratio(fish.assign(tl=fish["tl"] // 25 * 10), 10_000, 10) <= 1.05


def test_real_keys_have_a_third_of_the_raw_error(data):
    assert gmean([error_ratio(stock(data, name), n) for name in STOCKS for n in (100, 300)]) <= 0.35


@pytest.mark.parametrize("life", [(4, 0.4, 0.8), (14, 0.2, 0.2), (40, 0.12, 0.08)])
def test_other_life_histories(life):
    assert error_ratio(simulated(50_000, 1, *life), 150, 5) <= 0.35


@pytest.mark.parametrize("name", STOCKS)
@pytest.mark.parametrize("method", METHODS)
def test_no_held_out_fish_is_impossible(data, name, method):
    fish = stock(data, name)
    sample = fish.sample(40, random_state=1)
    result = smooth_joint(sample["tl"], sample["age"], bin_width=10, method=method)
    assert result.pmf(fish["tl"], fish["age"]).min() > 0


@pytest.mark.parametrize("name", STOCKS)
@pytest.mark.parametrize("method", ["auto", "jln"])
def test_the_keys_limits_cover_on_real_fish(data, name, method):
    fish, rng = stock(data, name), np.random.default_rng(0)
    truth = true_key(fish)[0].stack().rename("truth").rename_axis(["given", "value"])
    runs = []
    for _ in range(20):
        sample = fish.sample(300, replace=True, random_state=rng)
        result = smooth_joint(sample["tl"], sample["age"], bin_width=10, method=method)
        cells = result.to_frame().join(truth, on=["given", "value"]).query("truth > 0")
        runs.append(cells["truth"].between(cells["low"], cells["high"]).mean())
    assert np.mean(runs) >= 0.95


@pytest.mark.parametrize("name", STOCKS)
@pytest.mark.parametrize("design", ["another sample", "five of each length"])
def test_the_compositions_limits_cover_on_real_fish(data, name, design):
    fish, rng = stock(data, name), np.random.default_rng(0)
    truth = fish["age"].value_counts(normalize=True)
    covered = []
    for _ in range(60):
        measured, aged = (fish.sample(n, replace=True, random_state=rng) for n in (1000, 150))
        if design == "another sample":
            found = smooth_joint(aged["tl"], aged["age"], bin_width=10).composition(measured["tl"])
        else:
            is_aged = measured.groupby(measured["tl"].to_numpy() // 10).cumcount().to_numpy() < 5
            ages = measured["age"].where(is_aged)
            found = smooth_joint(measured["tl"], ages, bin_width=10).composition()
        frame = found.to_frame().set_index("value")
        covered.append(truth.reindex(frame.index).dropna().pipe(inside, frame))
    by_age = pd.concat(covered, axis=1).astype(float).mean(axis=1)
    assert by_age.mean() >= 0.93
    assert by_age.min() >= 0.85


def inside(truth, frame):
    return truth.between(frame["low"][truth.index], frame["high"][truth.index])


@pytest.mark.parametrize("method", METHODS)
def test_joint_conditional_and_mean_agree(method):
    result = smooth_joint(FISH["tl"], FISH["age"], bin_width=10, method=method)
    result = pickle.loads(pickle.dumps(result))
    lengths, ages = np.arange(0, 4000, 10), np.arange(120)
    grid = result.pmf(lengths[:, None], ages)
    assert grid.min() > 0
    assert [grid.sum(), result.probabilities.sum()] == pytest.approx([1, 1])
    for row in 5, 20, 44, 90:
        given = result.conditional(lengths[row] + 3)
        assert isinstance(given, SmoothedPMF)
        assert given.pmf(ages) == pytest.approx(grid[row] / grid[row].sum())
        assert result.mean(lengths[row]) == pytest.approx(given.pmf(ages) @ ages)
    assert result.pmf(-10, 2) == result.pmf(200, -1) == result.pmf(200, 2.5) == 0


def test_the_plain_estimate_is_the_product_formula():
    options = {"kernel": "li-racine", "bandwidth": (0.5, 0.2), "support": ((0, 2), (0, 1))}
    result = smooth_joint([0, 0, 2], [0, 1, 1], method="plain", **options)
    rows = np.array([[4, 2, 1], [2, 4, 2], [1, 2, 4]]) / np.array([[7], [8], [7]])
    expected = rows @ [[1, 1], [0, 0], [0, 1]] @ [[5, 1], [1, 5]]
    assert result.pmf([[0], [1], [2]], [0, 1]) == pytest.approx(expected / expected.sum())
    assert result.kernels[0] == ("li-racine", 0.5, None)


def test_the_mean_recovers_a_known_curve():
    rng = np.random.default_rng(0)
    x = rng.integers(0, 40, 2000)
    result = smooth_joint(x, rng.poisson(6 + 4 * np.sin(x / 5)))
    assert result.mean(np.arange(40)) == pytest.approx(6 + 4 * np.sin(np.arange(40) / 5), abs=0.7)


@pytest.mark.parametrize("method", METHODS)
def test_every_form_of_one_table_gives_one_result(method):
    def key(*arguments, **options):
        return smooth_joint(*arguments, method=method, **options).key

    expected = key(FISH["tl"], FISH["age"], bin_width=10)
    classes = FISH["tl"] // 10 * 10
    table, cells = pd.crosstab(classes, FISH["age"]), FISH.assign(tl=classes).value_counts()
    cells = cells.reset_index()
    forms = [
        key(classes.tolist(), FISH["age"].tolist()),
        key(table.index[::-1], table.columns, table),
        key(cells["tl"], cells["age"][::-1], cells["count"].sample(frac=1, random_state=0)),
        key(FISH["tl"], FISH["age"], weights=np.full(len(FISH), 7.5), bin_width=(10, None)),
        key([*FISH["tl"], 250], [*FISH["age"], None], bin_width=10),
    ]
    for form in forms:
        assert form == pytest.approx(expected, abs=1e-9)


def test_one_width_is_for_the_measurement():
    assert smooth_joint(FISH["age"], FISH["tl"], bin_width=10).bin_width == (None, 10)
    assert smooth_joint(FISH["tl"] / 100, FISH["age"], bin_width=0.1).bin_width == (0.1, None)


@pytest.mark.parametrize("method", METHODS)
def test_labels_on_either_axis(method):
    stage = np.where(FISH["age"] > 2, "mature", "young")
    result = smooth_joint(FISH["tl"], stage, bin_width=10, method=method)
    assert result.conditional(150).pmf("young") > 0.9 > 0.1 > result.conditional(450).pmf("young")
    with pytest.raises(InputError, match="needs numbers"):
        result.mean(150)
    turned = smooth_joint(stage, FISH["tl"], bin_width=10, method=method)
    means = FISH.groupby(stage)["tl"].mean()
    assert turned.mean(means.index) == pytest.approx(means.to_numpy(), rel=0.06)
    assert turned.pmf("larva", 200) == 0
    with pytest.raises(InputError, match="'larva', which is in no class"):
        turned.conditional("larva")


def test_an_unseen_category_is_possible():
    sex = pd.Categorical(["f", "m", "f", "m"], ["f", "m", "unknown"])
    size = pd.Categorical(list("ssmm"), list("sml"), ordered=True)
    result = smooth_joint(sex, size)
    assert result.pmf("unknown", "l") > 0
    assert result.conditional("f").cdf("l") == pytest.approx(1)


def test_a_plus_group_holds_all_older_fish():
    ages = [None, *(str(age) if age < 5 else "5+" for age in FISH["age"][1:])]
    result = smooth_joint(FISH["tl"], ages, bin_width=10)
    assert result.y_support[-1] == 5
    assert result.conditional(480).pmf(9) == result.conditional(480).pmf(5) > 0.8


def test_weights_move_the_estimate_and_widen_its_limits():
    x, y = np.repeat([1, 2], 400), np.tile([0, 1], 400)
    weighted = smooth_joint(x, y, weights=1 + 8 * y, support=(None, (0, 1)))
    assert weighted.mean(1) == pytest.approx(0.9, abs=0.01)
    assert weighted.conditional(1).effective_n == pytest.approx(400 * 5**2 / 41)
    assert weighted.composition().probabilities == pytest.approx([0.1, 0.9])
    error = weighted.composition().standard_errors[0]
    assert error == pytest.approx(np.sqrt(0.09 / (800 * 5**2 / 41)))


def test_a_composition_keeps_known_ages_and_shares_out_the_rest():
    ages = FISH["age"].where(FISH.index < 80)
    result = smooth_joint(FISH["tl"], ages, bin_width=10)
    rest = result.composition(FISH["tl"][80:])
    expected = result.frequencies.sum(axis=0) + 120 * rest.probabilities
    assert result.composition().to_frame()["number"].to_numpy() == pytest.approx(expected)
    assert result.composition({203: 3, 9000: 1}).probabilities == pytest.approx(
        (3 * result.key[result.x_support == 200][0] + result.key[-1]) / 4
    )
    with pytest.raises(InputError, match="may be a table of frequencies"):
        result.composition(FISH["tl"].value_counts())
    assert result.composition([203, 9000]).n_extrapolated == 1
    with pytest.raises(InputError, match="holds -99, which is in no class"):
        result.composition([203, -99])


def test_with_every_age_known_the_errors_are_binomial():
    result = smooth_joint(FISH["tl"], FISH["age"], bin_width=10).composition()
    shares = np.bincount(FISH["age"], minlength=20)[result.support] / 200
    assert result.probabilities == pytest.approx(shares)
    assert result.standard_errors == pytest.approx(np.sqrt(shares * (1 - shares) / 200))
    low, high = result.confidence_interval(0.9)
    assert low == pytest.approx(shares - norm.ppf(0.95) * result.standard_errors, abs=0.004)
    assert (high > shares).all()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("x", "y"), [([0, 0], [0, 0]), ([-5, 900], [3, 3]), (["a"] * 2, ["b"] * 2)]
)
def test_tiny_tables(x, y, method):
    result = smooth_joint(x, y, method=method)
    assert result.probabilities.sum() == pytest.approx(1)
    assert result.to_frame().drop(columns="raw").notna().all(axis=None)
    assert result.composition().to_frame().notna().all(axis=None)


@pytest.mark.parametrize(
    ("x", "y", "options", "message"),
    [
        ([1, 2], [1], {}, "x has 2 values but y has 1"),
        ([1, None], [1, 2], {}, r"x: observations\[1\] is nan"),
        ([1, 2], [None, None], {}, "No observation has a value of y"),
        ([1, 2], [1, 2.5], {}, "y: .*whole numbers"),
        ([1, 9001, 2], [1, 2, 3], {}, "The limits are 2,500 a side"),
        ([1, 2], [1, 2], {"bandwidth": 1}, "no kernel to set"),
        ([1, 2], [1, 2], {"support": (1, 12)}, "one for x and one for y"),
        ([1, 2], [1, 2], {"bin_width": (1, 2, 3)}, "bin_width must be a pair"),
        ([1], [1], {"method": "ts"}, "two observations"),
        (["a", "b"], [1, 2], {"method": "ts", "kernel": ("cmp", None)}, "have an order"),
    ],
)
def test_bad_input(x, y, options, message):
    with pytest.raises(InputError, match=message):
        smooth_joint(x, y, **options)


def test_an_argument_of_any_type_is_used_or_refused_in_words():
    arguments = {"x": [1, 2, 4], "y": [1, 1, 2], "method": "plain"}
    result = smooth_joint(**arguments)
    names = [*arguments, "frequencies", "weights", "bin_width", "support", "kernel", "bandwidth"]
    for value in "0.9", [3], [[3], 4], (1, "a"), {"a": "b"}, {3}, object(), 2j, np.nan, -1, []:
        for name in *names, "arm":
            with suppress(InputError):
                assert smooth_joint(**{**arguments, name: value}).n
        for call in result.conditional, result.mean, result.composition:
            with suppress(InputError):
                assert call(value) is not None


def test_a_key_is_applied_to_an_open_class_only_if_it_has_that_class():
    x, y = [0, 1, 1, 2, 2, "3+", "3+"], [1, 1, 2, 2, 3, 3, 4]
    key = smooth_joint(x, y)
    expected = key.composition([1, 3, 3]).probabilities
    for sample in [1, "3+", "3+"], {1: 1, "3 or more": 2}, [1, 3, "7+"]:
        np.testing.assert_allclose(key.composition(sample).probabilities, expected)
    assert key.conditional("3+").mean() == key.conditional(3).mean()
    fish, catch = pd.DataFrame({"x": x, "y": y}), pd.DataFrame({"x": [1, 3, "4+"]})
    applied = smooth_joint_table(fish, column="y", given="x", apply_to=catch)
    np.testing.assert_allclose(applied.composition.probabilities, expected)
    with pytest.raises(InputError, match=r"2\+, which spans several rows"):
        key.composition([1, "2+"])
    with pytest.raises(InputError, match=r"4\+, which spans several rows"):
        smooth_joint_table(fish.head(5), column="y", given="x", apply_to=catch)


def test_both_columns_ask_for_their_classes_at_once():
    with pytest.raises(InputError) as raised:
        smooth_joint_table(pd.DataFrame({"x": [1.5, 2], "y": [0.5, 3]}), column="y", given="x")
    assert [remedy.option for remedy in raised.value.remedies] == ["given_width", "bin_width"]
