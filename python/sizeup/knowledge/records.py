"""The records that jobs return and that the writer stores."""

from dataclasses import dataclass, field

CLUSTERING_SUFFIX = ":clustering"
"""The suffix of the name of a table that is stored for clustering."""


@dataclass(frozen=True)
class DatasetRecord:
    """A table. Its fingerprint covers all of its parsed values. An undeclared family is empty.

    The field names are the SQL columns of `datasets`.
    """

    name: str
    task: str
    family: str
    collection: str
    source: str
    credit: str
    n_rows: int
    n_features: int
    n_classes: int
    fingerprint: str


@dataclass(frozen=True)
class SampleRecord:
    """The rows used. Its fingerprint covers their values, their folds and the seed."""

    dataset: DatasetRecord
    n_rows: int
    fingerprint: str
    target_std: float | None


@dataclass(frozen=True)
class MeasureRecord:
    """A measure's value, or the reason that it is undefined."""

    name: str
    version: int
    value: float | None
    undefined: str | None
    position: int | None = None
    """The column's position in a column summary, and None in a measure of the table."""


@dataclass(frozen=True)
class RunRecord:
    """One algorithm's scores in each fold, or its failure reason."""

    algorithm: str
    version: str
    folds: list[dict[str, float]]
    failure: str | None = None
    metrics: list[tuple[str, str, str | None]] = field(default_factory=list)
    """The name, version and failure reason of each user-defined metric."""
