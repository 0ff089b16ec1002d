"""The arguments of `recommend`, resolved for its later stages."""

from collections.abc import Mapping
from dataclasses import dataclass

from sizeup.knowledge.reader import KnowledgeBase
from sizeup.portfolio.registry import Algorithm, get_portfolio
from sizeup.portfolio.user_algorithms import AlgorithmsLike, resolve_algorithms
from sizeup.recommendation.table_input import TableInput
from sizeup.utils.errors import InputError


@dataclass(frozen=True, eq=False)
class AdviceRequest:
    """What verification and explanation need of the arguments."""

    table_input: TableInput
    knowledge_base: KnowledgeBase
    metric: str | Mapping[str, object]
    runnable_algorithms: dict[str, Algorithm]
    seed: int

    @property
    def metric_name(self) -> str:
        return get_metric_name(self.metric)


def get_metric_name(metric: str | Mapping[str, object]) -> str:
    """Return the one name in `metric`, or raise `InputError`."""
    names = list(metric) if isinstance(metric, Mapping) else [metric]
    if len(names) != 1 or not isinstance(names[0], str) or names[0] == "fit_seconds":
        raise InputError(f"metric must be one score's name or {{name: scorer}}; got {metric!r}.")
    return names[0]


def list_runnable_algorithms(task: str, user_algorithms: AlgorithmsLike) -> dict[str, Algorithm]:
    """Return the portfolio and those of `user_algorithms` that suit `task`, by name."""
    return get_portfolio(task) | {
        algorithm.name: algorithm
        for algorithm in resolve_algorithms(user_algorithms)
        if algorithm.task == task
    }
