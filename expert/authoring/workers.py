"""Sharing work out through joblib: over this machine's cores, or over a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from joblib import Parallel, delayed, parallel_config

from ..knowledge.errors import ExpertError, needs_extra
from ..learning.progress import Progress, quiet
from ..learning.threads import one_blas_thread

EVERY_CORE = -1  # as joblib spells it
CONNECT_SECONDS = 10  # a scheduler that is there answers well within this


def _on_one_thread(work: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    with one_blas_thread():  # so that every back end adds up in the same order
        return work(*arguments)


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None  # None leaves it to joblib's configuration
    scheduler: str | None = None
    progress: Progress = quiet

    def map(self, title: str, work: Callable[..., Any], tasks: Sequence[Sequence[Any]]) -> Iterator[Any]:
        """The result of the work on each task's arguments, in order."""
        with ExitStack() as stack:
            if self.scheduler:
                self._connect(stack)
            self.progress(title, 0)
            results = self._parallel(len(tasks))(delayed(_on_one_thread)(work, task) for task in tasks)
            for done, result in enumerate(results, 1):
                self.progress(title, done / len(tasks))
                yield result

    def _connect(self, stack: ExitStack) -> None:
        with needs_extra("dask"):
            from distributed import Client
        try:
            stack.enter_context(Client(self.scheduler, timeout=CONNECT_SECONDS))  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise ExpertError(f"no Dask scheduler answers at {self.scheduler}: {error}") from None
        stack.enter_context(parallel_config("dask"))

    def _parallel(self, tasks: int) -> Parallel:
        if self.scheduler:
            return Parallel(EVERY_CORE)
        jobs = self.jobs if tasks > 1 else 1
        # Results that come one by one show progress, but a back end that the caller configured may not give them.
        return Parallel(jobs, return_as="generator" if self.jobs else "list")
