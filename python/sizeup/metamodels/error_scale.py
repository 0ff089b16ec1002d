"""Conversion between a metric's scores and errors: unit-free, 0 at best, and lower when better."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sizeup.knowledge.reader import LOSS_METRICS, KnowledgeBase
from sizeup.utils.errors import build_unknown_name_error

_METRIC_TITLES = {
    "error_rate": "error rate",
    "accuracy": "error rate",
    "rmse": "RMSE",
    "ari": "adjusted Rand index",
    "mae": "MAE",
    "log_loss": "log loss",
    "balanced_accuracy": "balanced accuracy",
    "roc_auc": "area under the ROC curve",
}
_TITLE_SUFFIXES = ("", " over the target's standard deviation", " over its variance")
"""Indexed by `ErrorScale.std_exponent`."""


@dataclass(frozen=True)
class ErrorScale:
    """error = `sign` × (score - `perfect_score`) / target_std ** `std_exponent`."""

    metric: str
    sign: int = 1
    perfect_score: float = 0.0
    std_exponent: int = 0
    max_error: float = np.inf

    @classmethod
    def from_knowledge_base(cls, knowledge: KnowledgeBase, task: str, metric: str) -> ErrorScale:
        """Infer the scale from the stored scores, since a user's metric declares none."""
        if metric == "error":
            return _DEFAULT_SCALES[task]
        scores = knowledge.scores(metric, task)
        scale = cls(metric) if metric in LOSS_METRICS else _infer_score_scale(metric, scores)
        if task != "regression" or scale.perfect_score:
            return scale
        if metric == "mae":
            return cls(metric, scale.sign, std_exponent=1)
        std_exponent = _infer_std_exponent(knowledge, scale.to_error(scores, 1.0))
        return cls(metric, scale.sign, std_exponent=std_exponent)

    @property
    def metric_title(self) -> str:
        """The metric's display name."""
        return _METRIC_TITLES.get(self.metric, self.metric)

    @property
    def error_title(self) -> str:
        """The error's display name."""
        title = self.metric_title
        if self.sign < 0 and self.metric != "accuracy":
            title = f"{self.perfect_score:g} less the {title}"
        return title + _TITLE_SUFFIXES[self.std_exponent]

    def to_error[T: (pd.DataFrame, pd.Series, float)](
        self, scores: T, target_std: float | pd.Series | None
    ) -> T:
        """Convert scores to errors. A series `target_std` has a value for each row of `scores`."""
        errors: Any = np.maximum(self.sign * (scores - self.perfect_score), 0)
        if not self.std_exponent or target_std is None:
            return errors
        if isinstance(target_std, pd.Series):
            return errors.div(target_std.reindex(errors.index) ** self.std_exponent, axis=0)
        return errors / target_std**self.std_exponent

    def to_score[T: (pd.DataFrame, pd.Series, float)](
        self, errors: T, target_std: float | None
    ) -> T:
        """Invert `to_error`."""
        scale_factor = (target_std or 1.0) ** self.std_exponent
        return self.perfect_score + self.sign * errors * scale_factor


_DEFAULT_SCALES = {
    "regression": ErrorScale("rmse", std_exponent=1),
    "classification": ErrorScale("error_rate", max_error=1.0),
    "clustering": ErrorScale("ari", sign=-1, perfect_score=1.0, max_error=1.5),
}
ERROR_EQUIVALENT_SCALES = {
    "clustering": {"ari": _DEFAULT_SCALES["clustering"]},
    "regression": {"rmse": _DEFAULT_SCALES["regression"]},
    "classification": {
        "error_rate": ErrorScale("error_rate"),
        "accuracy": ErrorScale("accuracy", sign=-1, perfect_score=1.0),
    },
}
"""For each task, the metrics whose errors equal those of the metric "error"."""


def get_stored_metric(task: str, metric: str) -> str:
    """Return the name under which a knowledge base has the scores of `metric`."""
    return "error" if metric in ERROR_EQUIVALENT_SCALES[task] else metric


def find_tasks_with_metric(knowledge: KnowledgeBase, task: str | None, metric: str) -> list[str]:
    """Return the tasks that have scores of `metric`: among all, or only `task` if it is given."""
    stored_tasks = sorted(set(knowledge.datasets()["task"]))
    if task is not None and task not in stored_tasks:
        raise build_unknown_name_error("task", task, stored_tasks)
    candidates = stored_tasks if task is None else [task]
    tasks = [
        name for name in candidates if get_stored_metric(name, metric) in knowledge.metrics(name)
    ]
    if candidates and not tasks:
        raise build_unknown_name_error("metric", metric, knowledge.metrics(task))
    return tasks


def _infer_score_scale(metric: str, scores: pd.DataFrame) -> ErrorScale:
    """Return the scale of a metric that is higher when better."""
    max_score = float(np.nanmax(scores))
    is_negated_loss = max_score <= 0 and metric.startswith("neg_")
    perfect_score = 0.0 if is_negated_loss else max(1.0, max_score)
    max_error = perfect_score if np.nanmin(scores) >= 0 else np.inf
    return ErrorScale(metric, sign=-1, perfect_score=perfect_score, max_error=max_error)


def _infer_std_exponent(knowledge: KnowledgeBase, errors: pd.DataFrame) -> int:
    """Return the power of the target's standard deviation that best removes the errors' unit."""
    log_stds = np.log(knowledge.datasets("regression")["target_std"])
    unit_free_errors = knowledge.scores(task="regression").median(axis=1)
    log_ratios = np.log((errors.median(axis=1) / unit_free_errors).clip(lower=1e-300))
    return min(range(3), key=lambda exponent: (log_ratios - exponent * log_stds).std(ddof=0))
