"""The regression learners of Amasyalı and Ersoy's study, with Weka's defaults."""

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import TransformedTargetRegressor
from sklearn.cross_decomposition import PLSRegression
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import BaggingRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from sizeup.learners.cfs import CFSSelector
from sizeup.learners.conjunctive import ConjunctiveRuleRegressor
from sizeup.learners.kstar import KStarRegressor
from sizeup.learners.linear import LeastMedianSquaresRegressor, StepwiseLinearRegressor
from sizeup.learners.m5 import M5PRegressor, M5RulesRegressor
from sizeup.learners.neighbour import OneNNRegressor
from sizeup.learners.rbf import RBFNetworkRegressor
from sizeup.learners.reptree import REPTreeRegressor
from sizeup.learners.univariate import SimpleIsotonicRegressor, SimpleLinearRegressor
from sizeup.utils.entry_points import entry_point


@entry_point
def study_learners(columns: int, seed: int = 0) -> dict[str, BaseEstimator]:
    """Build the regression learners of Amasyalı and Ersoy's study.

    Parameters
    ----------
    columns : int
        The number of features, all numeric.
    seed : int, default=0
        The `random_state` of the randomised learners.

    Returns
    -------
    estimators : dict
        Unfitted estimators by name.
    """
    return {
        "zeror": DummyRegressor(),
        "stump": DecisionTreeRegressor(max_depth=1, random_state=seed),
        "slr": SimpleLinearRegressor(),
        "isotonic": SimpleIsotonicRegressor(),
        "linear": StepwiseLinearRegressor(),
        "lms": LeastMedianSquaresRegressor(random_state=seed),
        **{f"pls{count}": PLSRegression(min(count, columns), scale=False) for count in range(1, 6)},
        "smo": _wrap_in_scalers(SVR(kernel="linear", epsilon=0.001), MinMaxScaler),
        "svm": _wrap_in_scalers(SVR(gamma="auto"), StandardScaler),
        "ibk": OneNNRegressor(),
        "kstar": KStarRegressor(),
        "rbf": RBFNetworkRegressor(random_state=seed),
        "conjunctive_rule": ConjunctiveRuleRegressor(random_state=seed),
        "reptree": REPTreeRegressor(random_state=seed),
        "m5p": M5PRegressor(),
        "m5rules": M5RulesRegressor(),
        "bagging": BaggingRegressor(REPTreeRegressor(), 10, random_state=seed),
        "random_subspace": BaggingRegressor(
            REPTreeRegressor(),
            10,
            max_features=(columns + 1) // 2,
            bootstrap=False,
            random_state=seed,
        ),
        "attribute_selected": make_pipeline(CFSSelector(task="regression"), M5PRegressor()),
    }


def _wrap_in_scalers(
    model: BaseEstimator, scaler_class: type[TransformerMixin]
) -> TransformedTargetRegressor:
    """Scale both the features and the target of `model`."""
    return TransformedTargetRegressor(
        make_pipeline(scaler_class(), model), transformer=scaler_class(), check_inverse=False
    )
