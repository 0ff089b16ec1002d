"""The connection to a Dask scheduler."""

from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Protocol

from sizeup.execution.process_pool import stop_children
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import quote

if TYPE_CHECKING:
    from distributed import Client

_CONNECT_TIMEOUT_SECONDS = 10
_LOST_SCHEDULER_MESSAGE = (
    "The connection to the Dask scheduler was lost, or it cancelled the jobs. "
    "Finished jobs are stored: repeat the call to resume."
)


class DaskClient(Protocol):
    """A `distributed.Client`, which is an optional dependency."""

    def get_executor(self) -> Executor: ...


type SchedulerLike = str | DaskClient
"""The address of a Dask scheduler, or a client that is connected to one."""


class DaskWorkers:
    """The worker threads of a cluster."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self.executor: Executor = client.get_executor()

    def count_threads(self) -> int:
        """Return the cluster's thread count, at least 2. Raise `InputError` if disconnected."""
        if not self.is_connected:
            raise InputError(_LOST_SCHEDULER_MESSAGE)
        try:
            return max(2, sum(self._client.nthreads().values()))
        except OSError as error:
            raise InputError(_LOST_SCHEDULER_MESSAGE) from error

    @property
    def is_connected(self) -> bool:
        return bool(self._client.status == "running")

    def stop_jobs(self, run_id: str) -> None:
        """Cancel the queued jobs, and terminate the child processes of the running ones."""
        if self.is_connected:
            with suppress(OSError, RuntimeError):  # The connection may be lost meanwhile.
                self.executor.shutdown(wait=False)
                self._client.run(stop_children, run_id, on_error="ignore")


@contextmanager
def connect_to_cluster(scheduler: SchedulerLike, run_id: str) -> Iterator[DaskWorkers]:
    """Yield a cluster's workers, and report the loss of its scheduler as an `InputError`."""
    with ExitStack() as stack:
        if isinstance(scheduler, str):
            scheduler = stack.enter_context(_create_client(scheduler))
        elif not hasattr(scheduler, "get_executor"):
            raise InputError(f"scheduler must be an address or a Client, not {quote(scheduler)}.")
        workers = DaskWorkers(scheduler)
        stack.callback(workers.stop_jobs, run_id)
        try:
            yield workers
        except InputError:
            raise
        except Exception as error:
            if isinstance(error, CancelledError) or not workers.is_connected:
                raise InputError(_LOST_SCHEDULER_MESSAGE) from error
            raise


def _create_client(address: str) -> Client:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            "scheduler requires the package distributed: install the extra 'dask'."
        ) from error
    try:
        return Client(address, timeout=_CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {quote(address)}.") from error
