"""The algorithms that sizeup ranks.

Listing them loads no scikit-learn: estimators are built on demand.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from sizeup.data.sample import Sample
from sizeup.data.schema import Column, Schema
from sizeup.data.target import Task
from sizeup.portfolio.estimator_spec import EstimatorSpec
from sizeup.portfolio.specifications import DatasetShape, build_clusterer_spec, build_estimator_spec
from sizeup.utils.errors import InputError, build_unknown_name_error
from sizeup.utils.formatting import quote

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator
    from sklearn.pipeline import Pipeline


@dataclass(frozen=True)
class Algorithm:
    """A member of the portfolio.

    `growth` is the exponent of the row count in its fit time on large tables.
    Increment `version` whenever its results change, so that knowledge bases rerun it.
    """

    name: str
    task: Task
    description: str
    time_exponent: float = 1.1
    version: int | str = 1
    is_model_tree: bool = False
    """Model trees need no scaling, print better without it, and need levels ordered by target."""
    accepts_categories: bool = False
    """Whether it takes unencoded values, with the indices of the categorical columns."""
    estimator: BaseEstimator | None = None
    """A user's estimator, which is used instead of a built-in specification."""

    @property
    def is_built_in(self) -> bool:
        return self.estimator is None

    def build_spec(self, sample: Sample, seed: int) -> EstimatorSpec:
        """Specify a built-in algorithm, with hyperparameters for the shape of `sample`."""
        if self.task == "clustering":
            categorical_indices = np.flatnonzero(sample.categorical).tolist()
            return build_clusterer_spec(self.name, categorical_indices, seed)
        shape = DatasetShape(len(sample), sample.values.shape[1], sample.n_classes)
        scale_target = not self.is_model_tree and not shape.is_classification
        return build_estimator_spec(self.name, shape, seed, scale_target)

    def build_estimator(self, sample: Sample, seed: int) -> BaseEstimator:
        """Build the unfitted estimator, without preprocessing."""
        from sizeup.learners.base import clone_with_seed

        if self.is_built_in:
            return self.build_spec(sample, seed).build_estimator()
        return clone_with_seed(self.estimator, seed)

    def build_pipeline(
        self,
        sample: Sample,
        seed: int = 0,
        schema: Schema | None = None,
        target: Column | None = None,
    ) -> Pipeline:
        """Build an unfitted pipeline for parsed values like `sample`'s, or raw rows of `schema`."""
        from sklearn.pipeline import Pipeline

        from sizeup.learners.pipelines import TablePipeline
        from sizeup.preprocessing.transformers import ApplySchema, Encode

        steps: list[tuple[str, BaseEstimator]] = []
        if not self.accepts_categories:
            encode = Encode(
                tuple(sample.categorical.tolist()),
                date_indices=() if self.task == "clustering" else sample.date_indices,
                standardise=not self.is_model_tree,
                order_levels=self.is_model_tree,
                impute_by_neighbours=self.task == "clustering",
                schema=schema,
            )
            steps.append(("encode", encode))
        steps.append(("model", self.build_estimator(sample, seed)))
        if schema is None:
            return Pipeline(steps)
        return TablePipeline([("schema", ApplySchema(schema, target)), *steps])


def _define_for_both_tasks(
    name: str, description: str, growth: float = 1.1
) -> tuple[Algorithm, ...]:
    return (
        Algorithm(name, "regression", description, growth),
        Algorithm(name, "classification", description, growth),
    )


_ALGORITHMS = (
    Algorithm("ridge", "regression", "linear regression with a tuned L2 penalty", 1.0),
    Algorithm("lasso", "regression", "linear regression with a tuned L1 penalty", 1.0),
    Algorithm("huber", "regression", "linear regression that resists outliers", 1.0),
    Algorithm("pls", "regression", "partial least squares, components tuned", 1.0),
    Algorithm("logistic", "classification", "logistic regression with a tuned L2 penalty", 1.0),
    Algorithm("lda", "classification", "linear discriminant analysis with shrinkage", 1.0),
    Algorithm("naive_bayes", "classification", "Gaussian naive Bayes, smoothing tuned", 1.0),
    *_define_for_both_tasks("splines", "a penalised sum of one smooth curve for each column", 1.0),
    *_define_for_both_tasks("knn", "distance-weighted nearest neighbours, k and metric tuned", 1.8),
    *_define_for_both_tasks(
        "svm", "support vector machine, Gaussian kernel, C and width tuned", 2.0
    ),
    Algorithm("svm_quadratic", "classification", "support vector machine, quadratic kernel", 2.0),
    *_define_for_both_tasks("tree", "one decision tree, leaf size tuned"),
    *_define_for_both_tasks("random_forest", "random forest of 200 trees"),
    *_define_for_both_tasks("extra_trees", "200 extremely randomised trees"),
    *_define_for_both_tasks(
        "hist_boosting", "histogram gradient boosting of trees of up to 31 leaves", 0.8
    ),
    Algorithm("gradient_boosting", "regression", "stochastic gradient boosting of shallow trees"),
    Algorithm("adaboost", "classification", "AdaBoost of shallow trees"),
    Algorithm("m5p", "regression", "a tree with a linear model in each leaf", is_model_tree=True),
    Algorithm("bagged_m5p", "regression", "the mean of 25 model trees", is_model_tree=True),
    *_define_for_both_tasks("mlp", "neural network with one hidden layer", 0.9),
    Algorithm("kmeans", "clustering", "k-means, with k at the elbow", 0.8, version=2),
    Algorithm("kmeans_silhouette", "clustering", "k-means, with k of the best silhouette", 0.8),
    Algorithm("xmeans", "clustering", "k-means, split while the information criterion gains", 0.8),
    Algorithm(
        "kprototypes",
        "clustering",
        "means of numbers and modes of categories",
        accepts_categories=True,
    ),
    Algorithm("single", "clustering", "single linkage, cut at the widest gap", 1.3),
    *(
        Algorithm(name, "clustering", f"{title}, cut at the best silhouette", 0.8)
        for name, title in {
            "complete": "complete linkage",
            "average": "average linkage",
            "centroid": "centroid linkage",
            "ward": "Ward's method",
            "divisive": "repeated halving by 2-means",
            "birch": "BIRCH",
        }.items()
    ),
    Algorithm(
        "gaussian_mixture", "clustering", "Gaussians, as many as the criterion BIC says", 0.8
    ),
    Algorithm("hdbscan", "clustering", "dense regions, by HDBSCAN", 0.8),
)


def get_portfolio(task: str) -> dict[str, Algorithm]:
    """Return the built-in algorithms for a task, by name."""
    return {algorithm.name: algorithm for algorithm in _ALGORITHMS if algorithm.task == task}


def find_algorithm(
    algorithms: Mapping[str, Algorithm], name: str, ranked_names: Iterable[str]
) -> Algorithm:
    """Look up `name`. A knowledge base may rank a user's algorithm, but stores no code for it."""
    if name in algorithms:
        return algorithms[name]
    if name in ranked_names:
        raise InputError(
            f"{quote(name)} is not in the portfolio. Pass it in algorithms (--algorithms)."
        )
    raise build_unknown_name_error("algorithm", name, algorithms)
