"""Calls a function in a worker process, with a cap on time and memory.

A worker is a fresh interpreter that calls `serve`, and speaks pickle through its standard input and output.
`multiprocessing` would fork a server that has threads or else run its main script again, and in a process pool one
death fails every request.
"""

import gc
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Hashable
from contextlib import suppress
from pickle import UnpicklingError
from queue import SimpleQueue
from subprocess import PIPE, Popen
from typing import IO, Any, NamedTuple, TypeVar, TypeVarTuple

from workgraph.errors import LimitError, WorkgraphError
from workgraph.ui.pickling import receive, send

MOST_SECONDS = 120
MOST_MEGABYTES = 2048
_MOST_AT_ONCE = 4
_IDLE_SECONDS = 600
_NICENESS = 10
_OUT_OF_MEMORY = 12  # a worker's exit status

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")
Worker = Popen[bytes]


class _Spare(NamedTuple):
    topic: Hashable  # of its last request
    expiry: threading.Timer


_turns = threading.Semaphore(_MOST_AT_ONCE)
_lock = threading.Lock()
_spares: dict[Worker, _Spare] = {}  # the longest idle first
_replies: list[IO[bytes]] = []  # in a worker, its pipe to the server


class WorkerError(LimitError):
    """A worker died, or passed a cap."""


def run(
    function: Callable[[*Arguments], Result],
    *arguments: *Arguments,
    topic: Hashable = None,
    listen: Callable[[Any], None] = lambda news: None,
) -> Result:
    """What the function returns, or the WorkgraphError that it raises. Raises WorkerError if there is neither.

    A worker remembers its last plan, so the one that last had this `topic` is preferred, or else the last to finish.
    `listen` gets what the function `tell`s.
    """
    with _turns:
        worker = _take_spare(topic) or _start()
        kind, value = _ask(worker, (function, arguments), listen)
        with _lock:
            _spares[worker] = _Spare(topic, _after(_IDLE_SECONDS, lambda: _end_spare(worker)))
    if kind == "error":
        raise value
    result: Result = value
    return result


def tell(news: object) -> None:
    """Sends something to the server ahead of the result. Outside a worker, it does nothing."""
    for pipe in _replies:
        send(("news", news), pipe)


def end_spares() -> None:
    for worker in list(_spares):
        _end_spare(worker)


def _start() -> Worker:
    """It imports from where the server does. -P keeps out the working directory, which may hold anyone's code."""
    command = [sys.executable, "-P", "-c", f"import {__name__} as each; each.serve({MOST_MEGABYTES})"]
    try:
        worker = Popen(command, stdin=PIPE, stdout=PIPE, env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)})
    except OSError as error:
        raise WorkerError(f"The server could not start work on this plan ({error.strerror}). Try again.") from None
    if sys.platform != "win32":
        with suppress(OSError):  # the server's visitors come first, also while it starts
            os.setpriority(os.PRIO_PROCESS, worker.pid, _NICENESS)
    return worker


def _ask(worker: Worker, request: object, listen: Callable[[Any], None]) -> Any:
    assert worker.stdin and worker.stdout
    start, deadline = time.monotonic(), _after(MOST_SECONDS, worker.kill)
    try:
        send(request, worker.stdin)
        while (reply := receive(worker.stdout))[0] == "news":
            listen(reply[1])
        return reply
    except Exception as error:
        _end(worker)
        if not isinstance(error, OSError | EOFError | UnpicklingError):  # the signs of a pipe that broke off
            raise
    finally:
        deadline.cancel()
    if time.monotonic() - start >= MOST_SECONDS:
        cause = f"This plan takes more than the {MOST_SECONDS} seconds that the server allows."
    elif worker.returncode == _OUT_OF_MEMORY:
        cause = f"This plan needs more than the {MOST_MEGABYTES:,} MB of memory that the server allows."
    else:
        raise WorkerError("The process that was working on this plan stopped unexpectedly. Try again.")
    raise WorkerError(f"{cause} Split it, or use `workgraph check`, which has no such cap.")


def _take_spare(topic: Hashable) -> Worker | None:
    while True:
        with _lock:
            if not _spares:
                return None
            worker = min(reversed(_spares), key=lambda each: _spares[each].topic != topic)
            _spares.pop(worker).expiry.cancel()
        if worker.poll() is None:
            return worker
        _end(worker)


def _end_spare(worker: Worker) -> None:
    with _lock:
        spare = _spares.pop(worker, None)
    if spare:  # or else it has just been given work
        spare.expiry.cancel()
        _end(worker)


def _end(worker: Worker) -> None:
    with suppress(OSError), worker:  # leaving it closes the pipes, which may be broken, and waits
        worker.kill()


def _after(seconds: float, act: Callable[[], None]) -> threading.Timer:
    timer = threading.Timer(seconds, act)
    timer.daemon = True
    timer.start()
    return timer


def _work(megabytes: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server
    if sys.platform == "linux":  # other systems lack this cap, or do not enforce it
        import resource

        with suppress(ValueError):  # the server itself has a lower one
            resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))
    gc.disable()  # a plan is a great many small objects and little garbage, so it is collected between requests
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    _replies.append(replies)
    requests: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    while True:
        function, arguments = requests.get()
        try:
            send(("result", function(*arguments)), replies)
        except WorkgraphError as error:
            send(("error", error), replies)
        gc.collect()


def _listen(requests: SimpleQueue[Any]) -> None:
    """However the server ends, its end of the pipe closes. The worker then ends too, even in the midst of its work."""
    try:
        while True:
            requests.put(receive(sys.stdin.buffer))
    except MemoryError:
        os._exit(_OUT_OF_MEMORY)
    finally:
        os._exit(0)


def serve(megabytes: int) -> None:
    """The worker's side."""
    try:
        _work(megabytes)
    except MemoryError:
        os._exit(_OUT_OF_MEMORY)
    except Exception:
        traceback.print_exc()
        os._exit(1)  # an orderly exit would wait for the thread that listens
