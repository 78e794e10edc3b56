"""Run independent jobs on this machine's cores or on a Dask cluster, with a progress bar."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from joblib import Parallel, delayed, parallel_config
from tqdm import tqdm

from gwr_ros.errors import InputError
from gwr_ros.threads import limit_threads

T = TypeVar("T")
CONNECT_SECONDS = 10


@contextmanager
def workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Within it, `run_all` uses `jobs` processes (None: one a core), or the cluster whose scheduler is named."""
    if scheduler is None:
        with parallel_config(n_jobs=jobs or -1), warnings.catch_warnings():
            # joblib takes a worker that was given many takes for one that leaks, and replaces it. No job is lost.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs")
            yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError('a Dask cluster needs the dask extra: pip install "gwr_ros[dask]"') from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from None
    with client, parallel_config(backend="dask", n_jobs=-1):
        yield


def run_all(jobs: Sequence[Callable[[], T]], description: str) -> list[T]:
    """The jobs' results, in order."""
    if not jobs:
        return []
    results = Parallel(return_as="generator", max_nbytes=None)(delayed(_run)(job) for job in jobs)
    return list(tqdm(results, description, len(jobs), leave=False, disable=None))


def _run(job: Callable[[], T]) -> T:
    _limit_threads_once()
    return job()


@cache
def _limit_threads_once() -> None:
    limit_threads()
