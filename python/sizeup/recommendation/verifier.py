"""Scheduling of cross-validation runs, in this process or in workers, within a time budget."""

import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from sizeup.execution.executor import ExecutionSettings, Workers
from sizeup.execution.process_pool import Failure, run_with_limits, serialise_job
from sizeup.knowledge.records import RunRecord
from sizeup.model_selection.folds import DEFAULT_FOLD_COUNT
from sizeup.portfolio.evaluation import FITTING_MODULES, evaluate_algorithm
from sizeup.portfolio.registry import Algorithm
from sizeup.recommendation.verification_results import VerificationResults

_MIN_PARALLEL_SECONDS = 4.0
"""Less work runs in this process, since a worker takes over a second to import scikit-learn."""
_STARTUP_SECONDS = 0.5
"""A lower bound on the time to start a worker and finish one run."""
_OVERHEAD_SECONDS = 0.1
"""The time to send a run to a worker or receive its result. A budget also reserves this much."""
_MAX_COST_TO_BUDGET_RATIO = 2.0
"""A run starts only if its expected time is at most this multiple of the remaining budget."""


class Verifier:
    """Owns the deadline, which counts from construction, and the workers, which exit with it."""

    def __init__(self, budget: float | None, worker_count: int) -> None:
        self.worker_count = worker_count
        self._run_id = uuid.uuid4().hex
        self._has_budget = budget is not None
        self._deadline = time.monotonic() + (np.inf if budget is None else budget)
        self._execution = ExecutionSettings(worker_count, time_limit=np.inf)
        self._exit_stack = ExitStack()
        self._workers: Workers | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self._exit_stack.close()

    def can_verify(self, preparation_seconds: float = 0.0) -> bool:
        """Return whether time remains to prepare a run, and to start the workers if needed."""
        startup_seconds = _STARTUP_SECONDS if self._workers is None else 0
        return self._get_remaining_seconds() > startup_seconds + preparation_seconds

    def get_deadline(self, fraction: float) -> float:
        """Return the monotonic time at which `fraction` of the remaining budget will be spent."""
        now = time.monotonic()
        return now + fraction * (self._deadline - now)

    def start_workers(self) -> None:
        """With a budget, start the workers, so that they import while the caller measures."""
        if self._has_budget:
            for _ in range(self.worker_count):
                self._submit_job(int, "nothing")

    def run_algorithms(
        self,
        results: VerificationResults,
        algorithms: Mapping[str, Algorithm],
        required_names: list[str],
        fit_seconds: pd.Series,
    ) -> None:
        """Add runs to `results`: of `required_names`, and with a budget of further `algorithms`.

        Without a budget, an algorithm that becomes the best because another fails is also run.
        """
        self._run_batch(results, algorithms, required_names, fit_seconds)
        while not self._has_budget and results.failed_algorithms:
            best = results.posterior.ranked_algorithms[0]
            if best not in algorithms or results.has_result(best):
                break
            self._run_batch(results, algorithms, [best], fit_seconds)

    def _run_batch(
        self,
        results: VerificationResults,
        algorithms: Mapping[str, Algorithm],
        required_names: list[str],
        fit_seconds: pd.Series,
    ) -> None:
        costs = DEFAULT_FOLD_COUNT * fit_seconds + _OVERHEAD_SECONDS
        jobs = {
            name: partial(
                evaluate_algorithm, algorithm, results.sample, results.validation_settings
            )
            for name, algorithm in algorithms.items()
            if name in costs
        }
        if not self._has_budget:
            if self.worker_count == 1 or costs[required_names].sum() < _MIN_PARALLEL_SECONDS:
                for name in required_names:
                    results.add_run(jobs[name]())
                return
            # The longest run starts first, so that the workers finish at about the same time.
            required_names = sorted(required_names, key=costs.__getitem__, reverse=True)
        self._run_in_workers(results, jobs, costs[list(jobs)], required_names)

    def _run_in_workers(
        self,
        results: VerificationResults,
        jobs: Mapping[str, Callable[[], RunRecord]],
        costs: pd.Series,
        required_names: list[str],
    ) -> None:
        running: dict[Future[RunRecord | Failure], str] = {}
        candidates = self._iter_candidates(results, costs, required_names)
        while True:
            while len(running) < self.worker_count and self.can_verify():
                name = next(candidates, None)
                if name is None:
                    break
                running[self._submit_job(jobs[name], name)] = name
            timeout = max(0, self._get_remaining_seconds()) if self._has_budget else None
            completed = wait(running, timeout, FIRST_COMPLETED).done
            if not completed:
                results.add_timeouts(required_names)
                return
            for future in completed:
                name = running.pop(future)
                run = future.result()
                if isinstance(run, Failure):
                    run = RunRecord(name, "", [], run.reason)
                results.add_run(run)

    def _iter_candidates(
        self, results: VerificationResults, costs: pd.Series, required_names: list[str]
    ) -> Iterator[str]:
        """Yield `required_names`, and with a budget the others by expected regret per second."""
        yield from required_names
        costs = costs.drop(required_names)
        while self._has_budget:
            costs = costs[costs <= _MAX_COST_TO_BUDGET_RATIO * self._get_remaining_seconds()]
            if costs.empty:
                return
            regrets = results.posterior.compute_expected_regret()
            name = str((regrets[costs.index] / costs).idxmax())
            yield name
            costs = costs.drop(name)

    def _get_remaining_seconds(self) -> float:
        return self._deadline - time.monotonic() - _OVERHEAD_SECONDS

    def _submit_job[T](self, job: Callable[[], T], name: str) -> Future[T | Failure]:
        if self._workers is None:
            workers = self._execution.start_workers(self._run_id)
            self._workers = self._exit_stack.enter_context(workers)
        serialised_job = serialise_job(job, FITTING_MODULES, name)
        limits = self._execution.resolve_limits()
        return self._workers.executor.submit(run_with_limits, serialised_job, limits, self._run_id)
