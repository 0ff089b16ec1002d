"""The version of a stored run: the algorithm's version, "+", and the library versions."""

from importlib import metadata

from sizeup.knowledge.records import RunRecord

FAILED_RERUN = ":rerun"
"""In the table `metrics`, the name of the row that holds the failure of a run's rerun."""

_DISTRIBUTIONS = ("scikit-learn", "numpy", "scipy")


def get_library_versions() -> str:
    """Return the versions of the libraries that encode, fit and score in every run."""
    return ",".join(f"{name}={metadata.version(name)}" for name in _DISTRIBUTIONS)


def get_algorithm_version(run_version: str) -> str:
    """Return a run's version without the libraries."""
    return run_version.partition("+")[0]


def is_version_satisfied(stored_version: str, required_version: str) -> bool:
    """Return whether a stored run is current. One that records no libraries is valid under any."""
    return stored_version in (required_version, get_algorithm_version(required_version))


def describe_attempt(run: RunRecord) -> str:
    """Return the version of a `FAILED_RERUN` row: that of the run and of each of its metrics."""
    metric_versions = sorted(f"{name}={version}" for name, version, _ in run.metrics)
    return "+".join([run.version, *metric_versions])
