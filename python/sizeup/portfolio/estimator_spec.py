"""Specifications of estimators, which can be either instantiated or printed as source."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator


@dataclass(frozen=True)
class EstimatorSpec:
    """A call of the class or function `dotted_name`. Arguments may be specifications too."""

    dotted_name: str
    arguments: tuple[object, ...]
    keywords: Mapping[str, object]

    def build_estimator(self) -> BaseEstimator:
        keywords = {name: _build_argument(value) for name, value in self.keywords.items()}
        constructor = pkgutil.resolve_name(self.dotted_name)
        return constructor(*map(_build_argument, self.arguments), **keywords)


def make_sklearn_spec(name: str, /, *arguments: object, **keywords: object) -> EstimatorSpec:
    """Specify a call by its path within scikit-learn, such as "svm.SVR"."""
    return EstimatorSpec(f"sklearn.{name}", arguments, keywords)


def make_sizeup_spec(name: str, /, *arguments: object, **keywords: object) -> EstimatorSpec:
    """Specify a call by its path within sizeup, such as "learners.M5PRegressor"."""
    return EstimatorSpec(f"sizeup.{name}", arguments, keywords)


def _build_argument(value: object) -> object:
    return value.build_estimator() if isinstance(value, EstimatorSpec) else value
