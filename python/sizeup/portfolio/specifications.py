"""The specification of each portfolio estimator, for standardised numbers and indicator columns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sizeup.portfolio.estimator_spec import EstimatorSpec, make_sizeup_spec, make_sklearn_spec

# The paths within sizeup of the wrappers that `code_generation` replaces by scikit-learn's classes.
GRID_SEARCH_PATH = "model_selection.tuning.build_grid_search"
TUNED_SVC_PATH = "model_selection.tuning.TunedSVC"
INNER_FOLDS_PATH = "model_selection.tuning.InnerFolds"
MLP_PATH_PREFIX = "learners.mlp.QuietMLP"

_RIDGE_PENALTIES = tuple(np.logspace(-3, 4, 15).tolist())
_FOREST_TREE_COUNT = 200


@dataclass(frozen=True)
class DatasetShape:
    """The sizes that determine an estimator's defaults. `class_count` is 0 in regression."""

    row_count: int
    feature_count: int
    class_count: int

    @property
    def is_classification(self) -> bool:
        return self.class_count > 0

    @property
    def estimator_suffix(self) -> str:
        return "Classifier" if self.is_classification else "Regressor"

    def filter_feasible_counts(self, counts: tuple[int, ...]) -> list[int]:
        """Return the row counts that an inner fold of an outer fold can supply."""
        max_count = max(1, self.row_count // 4)
        return [count for count in counts if count <= max_count]


def build_estimator_spec(
    name: str, shape: DatasetShape, seed: int, scale_target: bool
) -> EstimatorSpec:
    """Specify a supervised algorithm. `scale_target` makes it independent of the target's unit."""
    model = _SPEC_BUILDERS[name](shape, seed)
    if not scale_target:
        return model
    scaler = make_sklearn_spec("preprocessing.StandardScaler")
    return make_sklearn_spec(
        "compose.TransformedTargetRegressor", model, transformer=scaler, check_inverse=False
    )


def build_clusterer_spec(name: str, categorical_indices: list[int], seed: int) -> EstimatorSpec:
    """Specify a clusterer that chooses its cluster count. The slower ones fit a sample."""
    match name:
        case "kmeans":
            return make_sizeup_spec("cluster.AutoKMeans", random_state=seed)
        case "kmeans_silhouette":
            return make_sizeup_spec("cluster.AutoKMeans", method="silhouette", random_state=seed)
        case "xmeans":
            return make_sizeup_spec("cluster.AutoKMeans", method="xmeans", random_state=seed)
        case "kprototypes":
            return make_sizeup_spec(
                "cluster.KPrototypes", categorical=categorical_indices, random_state=seed
            )
        case "single":
            clusterer = make_sizeup_spec("cluster.Agglomerative", linkage="single")
            return _wrap_in_sampler(clusterer, max_rows=100_000)
        case "birch":
            return _wrap_in_sampler(make_sizeup_spec("cluster.Birch"), max_rows=50_000)
        case "gaussian_mixture":
            return _wrap_in_sampler(make_sizeup_spec("cluster.Mixture", random_state=seed))
        case "hdbscan":
            return _wrap_in_sampler(make_sizeup_spec("cluster.Density"))
        case _:
            return _wrap_in_sampler(make_sizeup_spec("cluster.Agglomerative", linkage=name))


def _wrap_in_sampler(clusterer: EstimatorSpec, **keywords: int) -> EstimatorSpec:
    return make_sizeup_spec("cluster.OnSample", clusterer, **keywords)


def _wrap_in_grid_search(
    model: EstimatorSpec, grid: Mapping[str, Sequence[object]], seed: int
) -> EstimatorSpec:
    return make_sizeup_spec(GRID_SEARCH_PATH, model, grid, seed)


def _build_ridge(shape: DatasetShape, seed: int) -> EstimatorSpec:
    return make_sklearn_spec("linear_model.RidgeCV", alphas=_RIDGE_PENALTIES)


def _build_lasso(shape: DatasetShape, seed: int) -> EstimatorSpec:
    unstratified_folds = make_sizeup_spec(INNER_FOLDS_PATH, False, seed)
    return make_sklearn_spec("linear_model.LassoCV", alphas=30, cv=unstratified_folds, tol=1e-3)


def _build_huber(shape: DatasetShape, seed: int) -> EstimatorSpec:
    model = make_sklearn_spec("linear_model.HuberRegressor", max_iter=200)
    return _wrap_in_grid_search(model, {"alpha": [0.1, 10.0, 300.0]}, seed)


def _build_pls(shape: DatasetShape, seed: int) -> EstimatorSpec:
    feasible_counts = shape.filter_feasible_counts((1, 2, 3, 4, 6, 8, 12, 20))
    component_counts = [count for count in feasible_counts if count <= shape.feature_count]
    model = make_sklearn_spec("cross_decomposition.PLSRegression", scale=False)
    return _wrap_in_grid_search(model, {"n_components": component_counts}, seed)


def _build_logistic(
    shape: DatasetShape, seed: int, penalties: tuple[float, ...] = (100.0, 10.0, 1.0, 0.1, 0.01)
) -> EstimatorSpec:
    model = make_sklearn_spec("linear_model.LogisticRegression", max_iter=300)
    return _wrap_in_grid_search(model, {"alpha": penalties}, seed)


def _build_lda(shape: DatasetShape, seed: int) -> EstimatorSpec:
    model = make_sklearn_spec("discriminant_analysis.LinearDiscriminantAnalysis", solver="lsqr")
    return _wrap_in_grid_search(model, {"shrinkage": [0.001, 0.05, 0.3, 0.8]}, seed)


def _build_naive_bayes(shape: DatasetShape, seed: int) -> EstimatorSpec:
    model = make_sklearn_spec("naive_bayes.GaussianNB")
    return _wrap_in_grid_search(model, {"var_smoothing": [1e-6, 1e-3, 1e-2, 1e-1, 1.0]}, seed)


def _build_splines(shape: DatasetShape, seed: int) -> EstimatorSpec:
    knot_count = 6 if shape.feature_count <= 100 else 3
    splines = make_sklearn_spec("preprocessing.SplineTransformer", n_knots=knot_count, degree=2)
    if shape.is_classification:
        model = _build_logistic(shape, seed, penalties=(10.0, 1.0, 0.1))
    else:
        model = _build_ridge(shape, seed)
    return make_sklearn_spec("pipeline.make_pipeline", splines, model)


def _build_knn(shape: DatasetShape, seed: int) -> EstimatorSpec:
    model = make_sklearn_spec(f"neighbors.KNeighbors{shape.estimator_suffix}", weights="distance")
    grid = {"n_neighbors": shape.filter_feasible_counts((1, 4, 10, 25)), "p": [1, 2]}
    return _wrap_in_grid_search(model, grid, seed)


def _build_svm(shape: DatasetShape, seed: int) -> EstimatorSpec:
    gammas = [0.2 / shape.feature_count, 1 / shape.feature_count]
    if shape.is_classification:
        return make_sizeup_spec(TUNED_SVC_PATH, {"C": [1.0, 10.0, 100.0], "gamma": gammas}, seed)
    model = make_sklearn_spec("svm.SVR")
    return _wrap_in_grid_search(model, {"C": [0.5, 3.0, 20.0], "gamma": gammas}, seed)


def _build_svm_quadratic(shape: DatasetShape, seed: int) -> EstimatorSpec:
    grid = {
        "kernel": ["poly"],
        "degree": [2],
        "coef0": [1.0],
        "gamma": [1 / shape.feature_count],
        "C": [0.1, 1.0, 10.0],
        # Extreme outliers slow this kernel's convergence, so the iterations are bounded.
        "max_iter": [100 * shape.row_count],
    }
    return make_sizeup_spec(TUNED_SVC_PATH, grid, seed)


def _build_tree(shape: DatasetShape, seed: int) -> EstimatorSpec:
    model = make_sklearn_spec(f"tree.DecisionTree{shape.estimator_suffix}", random_state=seed)
    grid = {"min_samples_leaf": shape.filter_feasible_counts((1, 4, 12, 40))}
    return _wrap_in_grid_search(model, grid, seed)


def _build_random_forest(shape: DatasetShape, seed: int) -> EstimatorSpec:
    if shape.is_classification:
        return make_sklearn_spec(
            "ensemble.RandomForestClassifier", _FOREST_TREE_COUNT, random_state=seed
        )
    if shape.feature_count <= 3:
        feature_fraction = 1.0
    elif shape.feature_count <= 100:
        feature_fraction = 0.5
    else:
        feature_fraction = 1 / 3
    return make_sklearn_spec(
        "ensemble.RandomForestRegressor",
        _FOREST_TREE_COUNT,
        max_features=feature_fraction,
        min_samples_leaf=2,
        random_state=seed,
    )


def _build_extra_trees(shape: DatasetShape, seed: int) -> EstimatorSpec:
    if shape.is_classification:
        return make_sklearn_spec(
            "ensemble.ExtraTreesClassifier", _FOREST_TREE_COUNT, random_state=seed
        )
    return make_sklearn_spec(
        "ensemble.ExtraTreesRegressor",
        _FOREST_TREE_COUNT,
        max_features=1.0 if shape.feature_count <= 100 else 1 / 3,
        min_samples_split=3,
        random_state=seed,
    )


def _build_hist_boosting(shape: DatasetShape, seed: int) -> EstimatorSpec:
    common_keywords = {
        # With the default of 20, a small table would have almost no splits.
        "min_samples_leaf": int(np.clip(shape.row_count // 25, 2, 20)),
        "max_features": 0.5,
        "random_state": seed,
    }
    if shape.is_classification:
        # Early stopping uses a stratified holdout set, which fails on a class of one row.
        return make_sklearn_spec(
            "ensemble.HistGradientBoostingClassifier",
            l2_regularization=0.1,
            early_stopping=False,
            **common_keywords,
        )
    return make_sklearn_spec(
        "ensemble.HistGradientBoostingRegressor",
        learning_rate=0.06,
        max_iter=150,
        **common_keywords,
    )


def _build_gradient_boosting(shape: DatasetShape, seed: int) -> EstimatorSpec:
    if shape.feature_count <= 10:
        feature_fraction = 1.0
    elif shape.feature_count <= 100:
        feature_fraction = 0.5
    else:
        feature_fraction = 0.2
    return make_sklearn_spec(
        "ensemble.GradientBoostingRegressor",
        n_estimators=250,
        learning_rate=0.05,
        max_depth=3 if shape.row_count < 1000 else 4,
        subsample=0.7,
        max_features=feature_fraction,
        random_state=seed,
    )


def _build_adaboost(shape: DatasetShape, seed: int) -> EstimatorSpec:
    base_tree = make_sklearn_spec(
        "tree.DecisionTreeClassifier",
        max_depth=int(np.ceil(np.log2(shape.class_count))) + 1,
        max_features=None if shape.feature_count <= 30 else "sqrt",
    )
    return make_sklearn_spec(
        "ensemble.AdaBoostClassifier",
        base_tree,
        n_estimators=100,
        learning_rate=0.5,
        random_state=seed,
    )


def _build_m5p(shape: DatasetShape, seed: int) -> EstimatorSpec:
    return make_sizeup_spec("learners.M5PRegressor")


def _build_bagged_m5p(shape: DatasetShape, seed: int) -> EstimatorSpec:
    base_tree = _build_m5p(shape, seed)
    return make_sklearn_spec("ensemble.BaggingRegressor", base_tree, 25, random_state=seed)


def _build_mlp(shape: DatasetShape, seed: int) -> EstimatorSpec:
    path = MLP_PATH_PREFIX + shape.estimator_suffix
    if shape.row_count <= 5000:  # Full-batch L-BFGS converges far sooner than Adam on small tables.
        return make_sizeup_spec(
            path,
            hidden_layer_sizes=(64,),
            solver="lbfgs",
            alpha=1.0 if shape.is_classification else 3.0,
            max_iter=200,
            random_state=seed,
        )
    return make_sizeup_spec(path, hidden_layer_sizes=(128,), alpha=0.01, random_state=seed)


_SPEC_BUILDERS: dict[str, Callable[[DatasetShape, int], EstimatorSpec]] = {
    "ridge": _build_ridge,
    "lasso": _build_lasso,
    "huber": _build_huber,
    "pls": _build_pls,
    "logistic": _build_logistic,
    "lda": _build_lda,
    "naive_bayes": _build_naive_bayes,
    "splines": _build_splines,
    "knn": _build_knn,
    "svm": _build_svm,
    "svm_quadratic": _build_svm_quadratic,
    "tree": _build_tree,
    "random_forest": _build_random_forest,
    "extra_trees": _build_extra_trees,
    "hist_boosting": _build_hist_boosting,
    "gradient_boosting": _build_gradient_boosting,
    "adaboost": _build_adaboost,
    "m5p": _build_m5p,
    "bagged_m5p": _build_bagged_m5p,
    "mlp": _build_mlp,
}
