"""User-defined metrics, which are scikit-learn scorers."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from sizeup.utils.digest import compute_digest
from sizeup.utils.errors import InputError, build_unknown_name_error
from sizeup.utils.formatting import quote
from sizeup.utils.validation import to_list

_BUILT_IN_METRICS = ("rmse", "mae", "error_rate", "balanced_accuracy", "roc_auc", "log_loss")
_RESERVED_NAMES = (*_BUILT_IN_METRICS, "error", "fit_seconds")


@dataclass(frozen=True)
class Metric:
    """A scikit-learn scorer. `version` is a digest of its code and parameters."""

    name: str
    scorer: Callable[..., float]
    version: str


def resolve_metrics(metrics: str | Iterable[str] | Mapping[str, object]) -> list[Metric]:
    """Resolve scorer names, or a dict of names and scorers. Built-in metrics are omitted."""
    names = to_list(metrics)
    if not isinstance(metrics, Mapping):
        names = [name for name in names if name not in _BUILT_IN_METRICS]
    if not names:
        return []
    from sklearn.metrics import get_scorer, get_scorer_names

    resolved_metrics = []
    for name in names:
        scorer = metrics[name] if isinstance(metrics, Mapping) else name
        if name in _RESERVED_NAMES:
            if scorer != name:
                raise InputError(f"sizeup has a metric {quote(name)}. Give yours another name.")
        elif isinstance(name, str) and (callable(scorer) or scorer in get_scorer_names()):
            resolved_metrics.append(Metric(name, get_scorer(scorer), compute_digest(scorer)))
        else:
            raise build_unknown_name_error("scorer", scorer, get_scorer_names())
    return resolved_metrics
