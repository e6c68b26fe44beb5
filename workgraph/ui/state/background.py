"""Work that no run of the page waits for."""

import threading
from collections.abc import Callable


def start_unless_running(job: Callable[[], None], running: threading.Lock, patience: float = 0) -> None:
    """Runs the job in a thread that holds the lock, and gives it `patience` seconds to end."""

    def run() -> None:
        try:
            job()
        finally:
            running.release()

    if running.acquire(blocking=False):
        (thread := threading.Thread(target=run, daemon=True)).start()
        thread.join(patience)
