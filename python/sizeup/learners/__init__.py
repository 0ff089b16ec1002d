"""scikit-learn estimators for algorithms that scikit-learn lacks.

Names load on first use, so that importing a submodule does not import scikit-learn.
"""

from typing import TYPE_CHECKING

from sizeup.utils.lazy_imports import build_lazy_getattr

if TYPE_CHECKING:
    from sizeup.learners.cfs import CFSSelector as CFSSelector
    from sizeup.learners.column_parser import ColumnParser as ColumnParser
    from sizeup.learners.conjunctive import ConjunctiveRuleRegressor as ConjunctiveRuleRegressor
    from sizeup.learners.kstar import KStarClassifier as KStarClassifier
    from sizeup.learners.kstar import KStarRegressor as KStarRegressor
    from sizeup.learners.linear import LeastMedianSquaresRegressor as LeastMedianSquaresRegressor
    from sizeup.learners.linear import StepwiseLinearRegressor as StepwiseLinearRegressor
    from sizeup.learners.m5 import M5PRegressor as M5PRegressor
    from sizeup.learners.m5 import M5RulesRegressor as M5RulesRegressor
    from sizeup.learners.neighbour import OneNNRegressor as OneNNRegressor
    from sizeup.learners.pipelines import pipeline as pipeline
    from sizeup.learners.rbf import RBFNetworkRegressor as RBFNetworkRegressor
    from sizeup.learners.reptree import REPTreeClassifier as REPTreeClassifier
    from sizeup.learners.reptree import REPTreeRegressor as REPTreeRegressor
    from sizeup.learners.study_estimators import study_learners as study_learners
    from sizeup.learners.univariate import SimpleIsotonicRegressor as SimpleIsotonicRegressor
    from sizeup.learners.univariate import SimpleLinearRegressor as SimpleLinearRegressor

_EXPORT_MODULES = {
    "CFSSelector": "cfs",
    "ColumnParser": "column_parser",
    "ConjunctiveRuleRegressor": "conjunctive",
    "KStarClassifier": "kstar",
    "KStarRegressor": "kstar",
    "LeastMedianSquaresRegressor": "linear",
    "M5PRegressor": "m5",
    "M5RulesRegressor": "m5",
    "OneNNRegressor": "neighbour",
    "RBFNetworkRegressor": "rbf",
    "REPTreeClassifier": "reptree",
    "REPTreeRegressor": "reptree",
    "SimpleIsotonicRegressor": "univariate",
    "SimpleLinearRegressor": "univariate",
    "StepwiseLinearRegressor": "linear",
    "pipeline": "pipelines",
    "study_learners": "study_estimators",
}
__all__ = []
__all__ += _EXPORT_MODULES
__getattr__ = build_lazy_getattr(__name__, _EXPORT_MODULES)
__dir__ = __all__.copy
