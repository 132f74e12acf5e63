"""One function over many items: on all cores, or on a Dask cluster."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config
from joblib.parallel import LokyBackend, get_active_backend
from tqdm import tqdm

from hri_active_inference import __version__
from hri_active_inference.errors import HriError
from hri_active_inference.extras import require_extra

Item = TypeVar("Item")
Result = TypeVar("Result")

_CONNECT_S = 10
_FIRST_WORKER_S = 600  # a batch system may take a while to start one


def in_parallel(
    work: Callable[[Item], Result], items: Sequence[Item], what: str, jobs: int | None
) -> list[Result]:
    """Results in the order of the items, with a progress bar on a terminal.

    Under another back end of joblib, such as that of `on_cluster`, all of its workers are used.
    """
    jobs = min(jobs or cpu_count(), len(items))
    with ExitStack() as stack:
        task: Callable[[Item], Result] | None = None
        if not isinstance(get_active_backend()[0], LokyBackend):
            task, jobs = partial(_work_in, Path.cwd(), work), -1
        elif jobs > 1:
            # An interrupt kills the workers, which then cannot remove their temporary files.
            scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="hri-aif-"))
            task = partial(_work_in, Path.cwd(), partial(_with_scratch, scratch, work))
        results: Iterable[Result] = map(work, items)
        if task and items:
            ahead = "all" if jobs < 0 else "2 * n_jobs"  # so that workers who join later get some
            pool = Parallel(jobs, return_as="generator", pre_dispatch=ahead)
            results = stack.enter_context(closing(pool(map(delayed(task), items))))
        hidden = None if items[1:] else True
        return list(tqdm(results, what, len(items), leave=False, disable=hidden))


@contextmanager
def on_cluster(address: str, shared: Path = Path()) -> Iterator[None]:
    """Let `in_parallel` use the Dask scheduler at this address.

    Workers pass files to each other, so temporary ones go into `shared`, which all must see.
    """
    distributed = require_extra("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=_CONNECT_S)
    except (OSError, ValueError) as error:
        raise HriError(f"{address}: no Dask scheduler answers there ({error})") from None
    with client, tempfile.TemporaryDirectory(prefix=".hri-aif-", dir=shared.resolve()) as scratch:
        _check_workers(client, address, [str(Path.cwd()), scratch])
        try:
            with _temporary_files_in(scratch), parallel_config(_dask_backend(client)):
                yield
        except (distributed.KilledWorker, CancelledError) as error:
            raise HriError(f"{address}: the cluster did not finish the work ({error})") from None


def _dask_backend(client: Any) -> Any:
    from joblib._dask import DaskDistributedBackend

    class Backend(DaskDistributedBackend):
        def effective_n_jobs(self, n_jobs: int) -> int:
            """With one worker, joblib would do the work here, and not wait for more to join."""
            return max(2, int(super().effective_n_jobs(n_jobs)))

    return Backend(client=client)


def _check_workers(client: Any, address: str, folders: Sequence[str]) -> None:
    def fault() -> str:  # sent whole, as a worker may lack this module
        try:
            from hri_active_inference import __version__ as theirs
        except ImportError:
            return "does not have this package"
        if theirs != ours:
            return f"has version {theirs} of this package, and not {ours}"
        unseen = [folder for folder in folders if not os.access(folder, os.X_OK)]
        return f"cannot open {unseen[0]}; all must share a file system" if unseen else ""

    ours = __version__
    try:
        client.wait_for_workers(1, timeout=_FIRST_WORKER_S)
    except TimeoutError:
        raise HriError(f"{address}: no worker joined it in {_FIRST_WORKER_S} s") from None
    for worker, cause in client.run(fault).items():
        if cause:
            raise HriError(f"{address}: the worker at {worker} {cause}")


@contextmanager
def _temporary_files_in(scratch: str) -> Iterator[None]:
    usual, tempfile.tempdir = tempfile.tempdir, scratch
    try:
        yield
    finally:
        tempfile.tempdir = usual


def _with_scratch(scratch: str, work: Callable[[Item], Result], item: Item) -> Result:
    with _temporary_files_in(scratch):
        return work(item)


def _work_in(folder: Path, work: Callable[[Item], Result], item: Item) -> Result:
    os.chdir(folder)  # workers are reused, and keep the folder in which they were started
    return work(item)
