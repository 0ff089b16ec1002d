"""Meta-learning for tables: measure one, and learn which algorithm will do best on it.

Exports are imported on first use, so that `import sizeup` is fast.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from sizeup.utils.errors import InputError
from sizeup.utils.lazy_imports import build_lazy_getattr

if TYPE_CHECKING:
    from sizeup import cluster as cluster
    from sizeup import learners as learners
    from sizeup import measures as measures
    from sizeup import rules as rules
    from sizeup import stats as stats
    from sizeup.analysis.evaluation import evaluate as evaluate
    from sizeup.analysis.meta_learning.dataset import MetaDataset as MetaDataset
    from sizeup.analysis.meta_learning.dataset import meta_dataset as meta_dataset
    from sizeup.analysis.selection_rules import winning_rules as winning_rules
    from sizeup.analysis.study.replication import study as study
    from sizeup.automl.clustering import find_clusters as find_clusters
    from sizeup.automl.estimators import AutoClassifier as AutoClassifier
    from sizeup.automl.estimators import AutoRegressor as AutoRegressor
    from sizeup.data.table import Table as Table
    from sizeup.datasets.friedman import friedman as friedman
    from sizeup.datasets.friedman import generate as generate
    from sizeup.experiment.benchmark import benchmark as benchmark
    from sizeup.experiment.profiles import profile_many as profile_many
    from sizeup.io.table_reader import read as read
    from sizeup.knowledge.merge import merge as merge
    from sizeup.knowledge.reader import KnowledgeBase as KnowledgeBase
    from sizeup.measures.instance_hardness import row_hardness as row_hardness
    from sizeup.measures.profile import Profile as Profile
    from sizeup.measures.profile import percentiles as percentiles
    from sizeup.measures.profile import profile as profile
    from sizeup.measures.transformer import MetaFeatures as MetaFeatures
    from sizeup.portfolio.user_algorithms import variants as variants
    from sizeup.recommendation.recommender import recommend as recommend
    from sizeup.recommendation.result import Advice as Advice
    from sizeup.reports.writer import write_report as write_report
    from sizeup.stats.comparison import compare as compare

_EXPORT_MODULES = {
    "Advice": "recommendation.result",
    "AutoClassifier": "automl.estimators",
    "AutoRegressor": "automl.estimators",
    "KnowledgeBase": "knowledge.reader",
    "MetaDataset": "analysis.meta_learning.dataset",
    "MetaFeatures": "measures.transformer",
    "Profile": "measures.profile",
    "Table": "data.table",
    "benchmark": "experiment.benchmark",
    "compare": "stats.comparison",
    "evaluate": "analysis.evaluation",
    "find_clusters": "automl.clustering",
    "friedman": "datasets.friedman",
    "generate": "datasets.friedman",
    "merge": "knowledge.merge",
    "meta_dataset": "analysis.meta_learning.dataset",
    "percentiles": "measures.profile",
    "profile": "measures.profile",
    "profile_many": "experiment.profiles",
    "read": "io.table_reader",
    "recommend": "recommendation.recommender",
    "row_hardness": "measures.instance_hardness",
    "study": "analysis.study.replication",
    "variants": "portfolio.user_algorithms",
    "winning_rules": "analysis.selection_rules",
    "write_report": "reports.writer",
}
_SUBPACKAGES = ("cluster", "learners", "measures", "rules", "stats")

__all__ = ["InputError"]
__all__ += [*_EXPORT_MODULES, *_SUBPACKAGES]


def __getattr__(name: str) -> object:
    if name in _SUBPACKAGES:
        return import_module(f"sizeup.{name}")
    if name == "__version__":
        return import_module("importlib.metadata").version("sizeup")
    return build_lazy_getattr(__name__, _EXPORT_MODULES)(name)


def __dir__() -> list[str]:
    return sorted(__all__)
