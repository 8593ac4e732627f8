"""Running independent tasks on this machine's cores or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral
from typing import TypeVar

from pmastat.errors import InputError

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

CONNECT_SECONDS = 10


def run_tasks(
    function: Callable[[Task], Outcome],
    tasks: Sequence[Task],
    *,
    n_jobs: int | None = None,
    threads: bool = False,
    progress: str | None = None,
) -> Iterator[Outcome]:
    """Yield `function(task)` for each task, in the tasks' order however many workers there are.

    A task that draws random numbers must carry its own seed.

    Args:
        function: The work, which must not change anything that another task reads.
        tasks: Its arguments.
        n_jobs: The number of workers; None or -1 for one on each core, or the whole cluster.
        threads: Use threads, not processes, for work that is spent inside NumPy.
        progress: The title of a progress bar, shown if standard error is a terminal.
    """
    if n_jobs is not None and not (isinstance(n_jobs, Integral) and (n_jobs > 0 or n_jobs == -1)):
        raise InputError(
            f"The number of jobs must be 1 or more, or -1 for all cores, not {n_jobs!r}."
        )
    outcomes: Iterator[Outcome]
    if n_jobs == 1 or len(tasks) <= 1:
        outcomes = map(function, tasks)
    else:
        from joblib import Parallel, delayed

        prefer = "threads" if threads else "processes"
        pool = Parallel(n_jobs=n_jobs or -1, prefer=prefer, return_as="generator")
        outcomes = pool(delayed(function)(task) for task in tasks)
    return outcomes if progress is None else _with_bar(outcomes, len(tasks), progress)


def _with_bar(outcomes: Iterable[Outcome], total: int, title: str) -> Iterator[Outcome]:
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    hidden = not console.is_terminal
    yield from track(outcomes, title, total, console=console, transient=True, disable=hidden)


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Send the tasks of this block to the Dask scheduler at `address`; None keeps them here."""
    if address is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '--scheduler needs Dask. Install it with: pip install "pmastat[dask]"'
        ) from None
    from joblib import parallel_config

    try:
        client = Client(address, timeout=CONNECT_SECONDS)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Give --scheduler the address that "
            "'dask scheduler' prints, such as tcp://127.0.0.1:8786."
        ) from error
    with client, parallel_config(backend="dask"):
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(
                f"The Dask scheduler at {address} has no workers. Start some with "
                f"'dask worker {address}'."
            ) from None
        yield
