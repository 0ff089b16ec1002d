"""scikit-learn's estimator checks, on every estimator."""

from sklearn.utils.estimator_checks import parametrize_with_checks

from sizeup import AutoClassifier, AutoRegressor, cluster, learners, rules
from sizeup.model_selection.tuning import TunedSVC

# ColumnParser takes raw frames and no numeric arrays; the tests of pipelines cover it.
LEARNER_NAMES = [name for name in learners.__all__ if name[0].isupper() and name != "ColumnParser"]
ESTIMATORS = [
    *(getattr(learners, name)() for name in LEARNER_NAMES),
    rules.RuleTreeClassifier(),
    cluster.KMeans(2, n_init=2),
    cluster.EM(),
    cluster.FarthestFirst(),
    cluster.XMeans(),
    cluster.AutoKMeans(),
    cluster.Agglomerative(),
    cluster.Birch(),
    cluster.Density(),
    cluster.Mixture(),
    cluster.KPrototypes(),
    cluster.KModes(),
    cluster.PCA(),
    cluster.OnSample(cluster.Agglomerative()),
    TunedSVC(),
    AutoClassifier(verify=0, fit_limit=0),
    AutoRegressor(verify=0, fit_limit=0),
]


def get_expected_failures(estimator):
    if isinstance(estimator, cluster.KModes):
        return {"check_clustering": "the rows of its blobs have no level in common"}
    return {}


@parametrize_with_checks(ESTIMATORS, expected_failed_checks=get_expected_failures)
def test_estimator_passes_sklearn_check(estimator, check):
    check(estimator)
