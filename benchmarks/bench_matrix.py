"""All-pairs matrices beside SciPy, scikit-bio and vegan, and the quick PMA study."""

import shutil
import subprocess
from collections.abc import Iterator
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

from benchmarks.harness import Row, Settings, best_time, command, peak_mb
from pmastat import pairwise

ITERATIONS = 100  # avgdist's default
READ = "x <- as.matrix(read.csv(commandArgs(TRUE)[1], row.names = 1))"
WRITE = "write.csv(as.matrix(d), commandArgs(TRUE)[2])"
VEGDIST = "vegdist(x / rowSums(x))"


def run(settings: Settings) -> Iterator[Row]:
    for n_samples, n_taxa, fill, target in (
        (20, 30, 0.5, None),
        (2_000, 500, 0.1, 3),
        (2_000, 500, 1, 1.5),
    ):
        yield from raw(scattered(n_samples, n_taxa, fill), f"{fill:.0%} filled", target, settings)
    yield from raw(survey(1_500, 800, 300), "simulated survey", None, settings)
    yield rarefied(survey(20, 30, 100), 100, None, settings)
    yield rarefied(survey(300, 400, 1_000), 1_000, 100, settings)
    yield from large_and_sparse(settings)
    yield from commands(settings)
    yield Row("`pmastat study pma --quick`", best_time(command("study", "pma", "--quick")))


def scattered(n_samples: int, n_taxa: int, fill: float) -> np.ndarray:
    rng = np.random.default_rng(0)
    shape = (n_samples, n_taxa)
    return np.ceil(rng.lognormal(1, 1, shape)) * (rng.random(shape) < fill)


def survey(n_samples: int, n_taxa: int, smallest: int) -> np.ndarray:
    """Lognormal communities, counted to between one and three times the smallest size."""
    rng = np.random.default_rng(0)
    weights = rng.lognormal(rng.normal(0, 1.5, n_taxa), 1, (n_samples, n_taxa))
    sizes = rng.integers(smallest, 3 * smallest, n_samples)
    return rng.multinomial(sizes, weights / weights.sum(axis=1, keepdims=True))


def shape(counts) -> str:
    return f"{counts.shape[0]:,} × {counts.shape[1]:,}"


def shares(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=1, keepdims=True)


def raw(counts: np.ndarray, kind: str, target: float | None, settings: Settings) -> Iterator[Row]:
    ours = partial(pairwise, counts, distance=True)
    cityblock = partial(pdist, shares(counts), "cityblock")
    np.testing.assert_allclose(squareform(ours()), cityblock() / 2, rtol=0, atol=1e-12)
    row = partial(Row, f"`pairwise`, {shape(counts)}, {kind}", best_time(ours))
    yield row("SciPy `pdist`", best_time(cityblock), target)
    yield row("scikit-bio `beta_diversity`", time_scikit_bio(counts))
    yield row("vegan `vegdist`", time_in_r(VEGDIST, counts, settings.scratch))


def rarefied(counts: np.ndarray, depth: int, target: float | None, settings: Settings) -> Row:
    ours = partial(pairwise, counts, depth=depth, distance=True)
    seconds = best_time(ours)
    peer_seconds = time_in_r(f"avgdist(x, {depth})", counts, settings.scratch)
    if peer_seconds is not None:
        averaged = pd.read_csv(settings.scratch / "peer.csv", index_col=0)
        errors = squareform(averaged - ours()) / monte_carlo_error(counts, depth)
        if not 0.7 < (size := np.sqrt(np.mean(errors**2))) < 1.3:
            raise AssertionError(f"avgdist differs by {size:.2f} standard errors, not about 1")
    case = f"`pairwise`, {shape(counts)} at depth {depth:,}"
    return Row(case, seconds, "vegan `avgdist`", peer_seconds, target)


def monte_carlo_error(counts: np.ndarray, depth: int) -> np.ndarray:
    """The standard error of each pair's mean distance over avgdist's random subsamples."""
    rng = np.random.default_rng(0)
    draws = np.array([rng.multivariate_hypergeometric(row, depth, 50) for row in counts])
    distances = [pdist(draw, "braycurtis") for draw in draws.swapaxes(0, 1)]
    return np.std(distances, axis=0, ddof=1) / np.sqrt(ITERATIONS)


def large_and_sparse(settings: Settings) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    counts = sparse.random_array((5_000, 50_000), density=0.005, rng=rng, format="csr")
    counts.data = np.ceil(rng.lognormal(1.5, 1.3, counts.nnz))
    path = settings.scratch / "sparse.npz"
    sparse.save_npz(path, counts, compressed=False)
    for depth in (None, 1_000):
        call = f"pmastat.pairwise(scipy.sparse.load_npz({str(path)!r}), depth={depth})"
        yield Row(
            f"`pairwise`, {shape(counts)}, 0.5% filled"
            + (f", at depth {depth:,}" if depth else ""),
            best_time(partial(pairwise, counts, depth=depth)),
            peak_mb=peak_mb(f"import pmastat, scipy.sparse; {call}"),
            limit_mb=2_000,
        )


def commands(settings: Settings) -> Iterator[Row]:
    """From a CSV file to a CSV file, with both programs' start-up."""
    for counts, depth in (
        (survey(20, 30, 100), None),
        (survey(2_000, 500, 300), None),
        (survey(300, 400, 1_000), 1_000),
    ):
        source = save(counts, settings.scratch)
        options = ["--depth", depth] if depth else []
        ours = command("matrix", source, "--distance", *options, "-o", source.with_stem("ours"))
        peer, call = ("avgdist", f"avgdist(x, {depth})") if depth else ("vegdist", VEGDIST)
        script = partial(rscript, f"{READ}; d <- {call}; {WRITE}", source)
        yield Row(
            f"`pmastat matrix`, {shape(counts)}" + (f" at depth {depth:,}" if depth else ""),
            best_time(ours),
            f"Rscript with `{peer}`",
            best_time(script) if has_vegan() else None,
        )


def time_scikit_bio(counts: np.ndarray) -> float | None:
    if not find_spec("skbio"):
        return None
    from skbio.diversity import beta_diversity

    return best_time(partial(beta_diversity, "braycurtis", shares(counts)))


def time_in_r(call: str, counts: np.ndarray, folder: Path) -> float | None:
    """The call's best time inside R, without start-up. Its result is left in peer.csv."""
    if not has_vegan():
        return None
    timed = f"start <- Sys.time(); d <- {call}; t <- c(t, as.double(Sys.time()) - as.double(start))"
    script = (
        f"{READ}; set.seed(0); t <- c(); while (sum(t) < 1) {{ {timed} }}; {WRITE}; cat(min(t))"
    )
    return float(rscript(script, save(counts, folder)))


def save(counts: np.ndarray, folder: Path) -> Path:
    frame = pd.DataFrame(counts.astype(int)).add_prefix("Taxon").add_prefix("S", axis=0)
    frame.to_csv(folder / "counts.csv", index_label="sample")
    return folder / "counts.csv"


def rscript(script: str, source: Path) -> str:
    line = ["Rscript", "-e", f"library(vegan); {script}", source, source.with_stem("peer")]
    return subprocess.run(line, check=True, capture_output=True, text=True).stdout


@cache
def has_vegan() -> bool:
    line = ["Rscript", "-e", "library(vegan)"]
    return (
        bool(shutil.which("Rscript")) and not subprocess.run(line, capture_output=True).returncode
    )
