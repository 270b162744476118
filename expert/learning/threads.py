"""Holding BLAS to one thread while work is done, and giving the host its own setting back afterwards."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import threadpool_limits

_lock = threading.Lock()
_shared = ExitStack()
_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The setting is mostly the whole process's. Of overlapping calls, the first sets it and the last restores it."""
    global _users
    with _lock:
        if not _users:
            _shared.enter_context(_held_by_a_thread())
        _users += 1
    try:
        with threadpool_limits(1, user_api="blas"):  # for the builds, such as MKL, that have a setting a thread
            yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _shared.close()


@contextmanager
def _held_by_a_thread() -> Iterator[None]:
    """threadpoolctl lets only the thread that set a limit lift it, and the first caller may be gone by then."""
    held, done = threading.Event(), threading.Event()

    def hold() -> None:
        try:
            with threadpool_limits(1, user_api="blas"):
                held.set()
                done.wait()
        finally:
            held.set()  # so that a failure leaves nobody waiting

    holder = threading.Thread(target=hold, name="expert-blas-limit", daemon=True)
    holder.start()
    try:
        held.wait()
        yield
    finally:
        done.set()
        holder.join()
