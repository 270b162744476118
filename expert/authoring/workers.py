"""Sharing work out through joblib: over this machine's cores, or over a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from joblib import Parallel, delayed, parallel_config

from ..knowledge.errors import ExpertError, needs_extra
from ..learning.progress import Progress, quiet
from ..learning.threads import one_blas_thread


def _alone(work: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    with one_blas_thread():  # so that every back end adds up in the same order
        return work(*arguments)


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None  # −1 for every core; None leaves it to joblib's configuration
    scheduler: str | None = None
    progress: Progress = quiet

    def map(self, title: str, work: Callable[..., Any], tasks: Sequence[Sequence[Any]]) -> Iterator[Any]:
        with ExitStack() as stack:
            if self.scheduler:
                with needs_extra("dask"):
                    from distributed import Client
                try:
                    stack.enter_context(Client(self.scheduler, timeout=10))  # type: ignore[no-untyped-call]
                except (OSError, ValueError) as error:
                    raise ExpertError(f"no Dask scheduler answers at {self.scheduler}: {error}") from None
                stack.enter_context(parallel_config("dask"))
            self.progress(title, 0)
            jobs = -1 if self.scheduler else self.jobs if len(tasks) > 1 else 1
            for done, result in enumerate(
                Parallel(jobs, return_as="generator" if self.jobs and not self.scheduler else "list")(
                    delayed(_alone)(work, task) for task in tasks
                ),
                1,
            ):
                self.progress(title, done / len(tasks))
                yield result
