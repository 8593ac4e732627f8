import io
import os
import socket
import sys
import time

import numpy as np
import pytest

from pmastat import InputError, pairwise, parallel
from pmastat.parallel import cluster, run_tasks


def local_cluster(n_workers):
    from distributed import LocalCluster

    return LocalCluster(
        n_workers=n_workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )


@pytest.fixture(scope="module")
def two_workers():
    with local_cluster(2) as started:
        yield started


def test_results_keep_the_order_of_the_tasks():
    def first_is_slow(task):
        time.sleep(0.05 * (task == 0))
        return task

    assert list(run_tasks(first_is_slow, range(600), n_jobs=3, threads=True)) == list(range(600))


def test_workers_do_not_run_far_ahead_of_a_slow_reader():
    started = []
    outcomes = run_tasks(started.append, range(600), n_jobs=2, threads=True)
    next(outcomes)
    time.sleep(0.1)
    assert len(started) <= 32
    assert len(list(outcomes)) == 599


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_goes_only_to_a_terminal(monkeypatch, capsys, is_terminal):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", stream)
    assert list(run_tasks(abs, [-1, -2], n_jobs=1, progress="Working")) == [1, 2]
    assert ("Working" in stream.getvalue()) == is_terminal
    assert not capsys.readouterr().out


def test_tasks_run_on_both_workers_even_when_they_prefer_threads(two_workers):
    def process(_):
        time.sleep(0.1)
        return os.getpid()

    with cluster(two_workers.scheduler_address):
        used = set(run_tasks(process, range(8), threads=True))
    assert used == {worker.pid for worker in two_workers.workers.values()}


@pytest.mark.parametrize("depth", [None, 20])
def test_a_cluster_gives_the_same_matrix(two_workers, depth):
    rates = np.geomspace(30, 0.01, 40)
    counts = np.random.default_rng(0).poisson(rates, (1_100, 40))
    with cluster(two_workers.scheduler_address):
        remote = pairwise(counts, depth=depth)
    assert np.array_equal(remote, pairwise(counts, depth=depth, n_jobs=1))


def test_the_study_command_gives_the_same_result_on_a_cluster(two_workers, run):
    line = ["study", "pma", "--quick", "--model", "5,3,2"]
    finished = two_workers.scheduler.n_tasks
    remote = run(*line, "--scheduler", two_workers.scheduler_address)
    assert remote.exit_code == 0
    assert two_workers.scheduler.n_tasks > finished
    assert remote.stdout == run(*line, "--jobs", 1).stdout


def test_nothing_answers(monkeypatch, run):
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        result = run("study", "pma", "--scheduler", address)
    assert result.exit_code == 2
    assert f"No Dask scheduler answers at {address}" in result.stderr


def test_a_scheduler_without_workers(monkeypatch):
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 1)
    with (
        local_cluster(0) as idle,
        pytest.raises(InputError, match="has no workers"),
        cluster(idle.scheduler_address),
    ):
        pass


def test_the_extra_is_missing(monkeypatch, two_workers):
    monkeypatch.setitem(sys.modules, "distributed", None)
    address = two_workers.scheduler_address
    with pytest.raises(InputError, match=r"dask\[distributed\]"), cluster(address):
        pass
