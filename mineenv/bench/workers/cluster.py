"""Plays on dask.distributed. Each Dask thread keeps a supervised worker process."""

import threading
import uuid
import warnings
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from mineenv.bench.series import Series, Task
from mineenv.bench.workers.payload import WorkerPayload, pack
from mineenv.bench.workers.supervisor import WorkerSupervisor, close_together
from mineenv.storage.manifest import digest, versions
from mineenv.storage.shard import Shard
from mineenv.support.errors import InputError, MineenvError, one_line
from mineenv.support.notices import tell

_CONNECT_SECONDS = 10
# On a Dask worker: the run that each thread is playing, and its supervisor.
_supervisors: dict[int, tuple[str, WorkerSupervisor]] = {}


def connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--scheduler needs Dask. Install the extra: pip install '.[cluster]' in a clone."
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise InputError(
            f"{address!r} is no scheduler address ({error}). Write HOST:PORT."
        ) from None
    except OSError:
        raise MineenvError(
            f"No Dask scheduler answers at {address}. Start `dask scheduler`, or check the address."
        ) from None
    try:
        try:
            client.run_on_scheduler(_installed)
        except ImportError:
            raise InputError(
                f"The Dask scheduler at {address} cannot import mineenv. Install it there."
            ) from None
        for worker, theirs in client.run(_installed, on_error="return").items():
            if isinstance(theirs, BaseException):
                raise InputError(f"Dask worker {worker} cannot import mineenv. Install it there.")
            _refuse_mismatch(_installed(), theirs, f"Dask worker {worker}")
    except BaseException:
        client.close()
        raise
    return client


class ClusterExecutor:
    def __init__(self, series: list[Series], client: Any) -> None:
        self._client, self._run = client, uuid.uuid4().hex
        # A task's result, unlike scattered data, is made again if the worker that holds it dies.
        payload = _Opaque(pack(series, remote=True))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # it is sent only once
            self._payload = client.submit(_unwrap, payload, pure=False)
        self._running: set[Any] = set()
        self._waiting = False

    @property
    def size(self) -> int:
        """Twice the threads, so that none waits for the network. Workers may come and go."""
        if self._client.status != "running":
            raise MineenvError("The connection to the Dask scheduler was lost.")
        try:
            threads = sum(self._client.nthreads().values())
        except OSError:
            raise MineenvError("The connection to the Dask scheduler was lost.") from None
        if not threads and not self._waiting:
            tell("The Dask scheduler has no workers. Waiting for some to join.")
        self._waiting = not threads
        return max(2 * threads, 1)

    def submit(self, task: Task) -> Future[Shard]:
        future: Future[Shard] = Future()
        request = _Opaque((self._run, _installed(), task))
        remote = self._client.submit(_play, self._payload, request, pure=False)
        self._running.add(remote)

        def settle(done: Any) -> None:
            try:
                answer = done.result().value
            except BaseException as error:
                answer = MineenvError(f"The cluster could not play a task: {one_line(error)}.")
            self._running.discard(remote)
            (future.set_result if isinstance(answer, Shard) else future.set_exception)(answer)

        remote.add_done_callback(settle)
        return future

    def close(self) -> None:
        with suppress(Exception):
            self._client.cancel(list(self._running))
            self._client.run(_close_supervisors, self._run, on_error="ignore")


class _Opaque:
    """Keeps Dask from searching a value for tasks and futures."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _unwrap(payload: _Opaque) -> _Opaque:
    return payload


def _play(payload: _Opaque, request: _Opaque) -> _Opaque:
    run, installed, task = request.value
    try:
        _refuse_mismatch(installed, _installed(), "A Dask worker")  # it may have joined late
        return _Opaque(_supervisor(run, payload.value).play(task))
    except MineenvError as error:
        return _Opaque(error)


def _supervisor(run: str, payload: WorkerPayload) -> WorkerSupervisor:
    thread = threading.get_ident()
    if thread in _supervisors and _supervisors[thread][0] != run:
        _supervisors.pop(thread)[1].close()
    return _supervisors.setdefault(thread, (run, WorkerSupervisor(payload)))[1]


def _close_supervisors(run: str) -> None:
    threads = [thread for thread, (owner, _) in list(_supervisors.items()) if owner == run]
    close_together([_supervisors.pop(thread)[1] for thread in threads])


@cache
def _installed() -> dict[str, str]:
    """What must be the same everywhere. The source tells apart two checkouts of one version."""
    ours = versions()
    files = sorted(Path(__file__).parents[2].rglob("*.py"), key=Path.as_posix)
    return {
        "mineenv": ours["mineenv"],
        "mineenv source": digest([file.read_text("utf-8") for file in files]),
        "Python": ours["python"].rsplit(".", 1)[0],
        "NumPy": ours["numpy"].rsplit(".", 1)[0],
    }


def _refuse_mismatch(ours: dict[str, str], theirs: dict[str, str], where: str) -> None:
    for name, version in ours.items():
        if theirs.get(name) != version:
            raise InputError(
                f"{where} has {name} {theirs.get(name)}, but this machine has {version}. "
                "Install the same version on both."
            )
