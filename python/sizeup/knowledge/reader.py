"""Reading a knowledge base."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from sizeup.data.notes import Note
from sizeup.knowledge import view
from sizeup.knowledge.comparable_scores import select_comparable_scores
from sizeup.knowledge.database import open_database
from sizeup.knowledge.versions import FAILED_RERUN, get_algorithm_version
from sizeup.rendering.document import Block
from sizeup.rendering.renderable import Renderable
from sizeup.utils.argument_types import PathLike
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import build_unknown_name_error

_SHIPPED_PATH = Path(__file__).with_name("knowledge.db")
LOSS_METRICS = ("error", "rmse", "mae", "error_rate", "log_loss", "fit_seconds")
"""The metrics for which lower is better. For all others higher is, as for scikit-learn scorers."""

# Defines `used`, the samples that a query reads: each data set's current sample and, with
# :all_sizes, its latest sample of each other size, unless that is outdated. A sample is outdated if
# it lacks a measure version of the current one, or has another version of an algorithm. Library
# versions, which follow the first "+", are ignored.
_USED_SAMPLES_CLAUSE = """
    WITH used AS (
        SELECT candidate.id, candidate.dataset AS dataset_id, candidate.n_rows AS rows_used,
               candidate.target_std, candidate.is_current,
               CASE WHEN candidate.is_current THEN name
                    ELSE name || ' @ ' || candidate.n_rows END AS dataset
        FROM samples AS candidate JOIN datasets ON datasets.id = candidate.dataset
        JOIN samples AS active ON active.dataset = candidate.dataset AND active.is_current
        WHERE (:task IS NULL OR task = :task) AND (candidate.is_current OR (
            :all_sizes AND candidate.n_rows != active.n_rows
            AND candidate.id = (SELECT max(id) FROM samples
                                WHERE dataset = candidate.dataset AND n_rows = candidate.n_rows)
            AND NOT EXISTS (SELECT name, version FROM measures WHERE sample = active.id
                            EXCEPT SELECT name, version FROM measures WHERE sample = candidate.id)
            AND NOT EXISTS (SELECT 1 FROM runs AS a JOIN runs AS b USING (algorithm)
                            WHERE a.sample = active.id AND b.sample = candidate.id
                            AND a.version != b.version
                            AND substr(a.version || '+', 1, instr(a.version || '+', '+'))
                             != substr(b.version || '+', 1, instr(b.version || '+', '+')))
        ))
    )
"""


class KnowledgeBase(Renderable):
    """The measures of data sets and the scores of algorithms on them, in one SQLite file.

    Create one with `KnowledgeBase.open`. Each method reads the file again, and its `task`
    argument, unless None, selects the data sets of that task. Opening a file runs no code from it.

    Attributes
    ----------
    path : pathlib.Path
        The file.
    skipped : dict of str to str
        After `sizeup.benchmark`, the reason for skipping each table that could not be read.
    table_notes : dict of str to list of Note
        After `sizeup.benchmark`, what reading each table discarded or changed.
    """

    def __init__(self, path: Path, all_sizes: bool = False) -> None:
        self.path = path
        self._all_sizes = all_sizes
        self.skipped: dict[str, str] = {}
        self.table_notes: dict[str, list[Note]] = {}

    @classmethod
    @entry_point
    def open(cls, path: PathLike | KnowledgeBase | None = None) -> KnowledgeBase:
        """Open a knowledge base.

        Parameters
        ----------
        path : str, path-like or KnowledgeBase, default=None
            The file. If None, the knowledge base that ships with sizeup is opened.

        Returns
        -------
        knowledge : KnowledgeBase

        Raises
        ------
        InputError
            If the file does not exist, is not a knowledge base, or has a newer format.
        """
        if isinstance(path, KnowledgeBase):
            return path
        file_path = _SHIPPED_PATH if path is None else Path(path).expanduser()
        with open_database(file_path):
            return cls(file_path.resolve())

    def include_all_sizes(self) -> KnowledgeBase:
        """Return a view with a row such as "adult @ 5000" for each other stored `max_rows`."""
        return KnowledgeBase(self.path, all_sizes=True)

    @entry_point
    def datasets(self, task: str | None = None) -> pd.DataFrame:
        """Read the description of each data set.

        Parameters
        ----------
        task : str, default=None
            The task to select. If None, all are read.

        Returns
        -------
        datasets : pandas.DataFrame
            Task, family, origin, size and the number of rows used, indexed by name.
        """
        query = """SELECT dataset, task, family, collection, source, credit, n_rows, n_features,
                          n_classes, rows_used, target_std, is_current
                   FROM used JOIN datasets ON datasets.id = dataset_id ORDER BY dataset"""
        datasets = self._run_query(query, task).set_index("dataset")
        return datasets.astype({"target_std": float, "is_current": bool})

    @entry_point
    def scores(self, metric: str = "error", task: str | None = None) -> pd.DataFrame:
        """Read the mean score over folds of each algorithm on each data set.

        Parameters
        ----------
        metric : str, default="error"
            One of `metrics()`. "error" is the error rate, the RMSE divided by the target's
            standard deviation, or 1 minus the adjusted Rand index.
        task : str, default=None
            The task to select. If None, all are read.

        Returns
        -------
        scores : pandas.DataFrame
            A row for each data set and a column for each algorithm. A failed or absent run is NaN.

        Raises
        ------
        InputError
            If no run has `metric`.
        """
        query = """SELECT dataset, algorithm, avg(CASE WHEN :metric != 'error' THEN value
                                                  WHEN metric = 'ari' THEN 1 - value
                                                  ELSE value / coalesce(target_std, 1) END) AS score
                   FROM used JOIN runs ON runs.sample = used.id
                   LEFT JOIN scores ON run = runs.id AND CASE :metric
                       WHEN 'error' THEN metric IN ('rmse', 'error_rate', 'ari')
                       ELSE metric = :metric END
                   GROUP BY runs.id"""
        rows = self._run_query(query, task, metric=metric)
        if metric != "error" and rows["score"].isna().all():
            raise build_unknown_name_error("metric", metric, self.metrics(task))
        return rows.pivot(index="dataset", columns="algorithm", values="score").astype(float)

    def metrics(self, task: str | None = None) -> list[str]:
        """List the metric names that `scores` accepts."""
        query = """SELECT DISTINCT metric FROM used JOIN runs ON runs.sample = used.id
                   JOIN scores ON run = runs.id ORDER BY 1"""
        return ["error", *self._run_query(query, task)["metric"]]

    @entry_point
    def fold_scores(self, task: str | None = None) -> pd.DataFrame:
        """Read every stored score.

        Parameters
        ----------
        task : str, default=None
            The task to select. If None, all are read.

        Returns
        -------
        fold_scores : pandas.DataFrame
            With the columns "dataset", "algorithm", "fold", "metric" and "value".
        """
        query = """SELECT dataset, algorithm, fold, metric, value
                   FROM used JOIN runs ON runs.sample = used.id JOIN scores ON run = runs.id
                   ORDER BY 1, 2, 3, 4"""
        return self._run_query(query, task)

    @entry_point
    def measures(self, task: str | None = None) -> pd.DataFrame:
        """Read the measures of each data set.

        Parameters
        ----------
        task : str, default=None
            The task to select. If None, all are read.

        Returns
        -------
        measures : pandas.DataFrame
            A row for each data set and a column for each measure. An undefined value is NaN.
        """
        query = "SELECT dataset, name, value FROM used JOIN measures ON sample = used.id"
        rows = self._run_query(query, task)
        return rows.pivot(index="dataset", columns="name", values="value").astype(float)

    def failures(self, task: str | None = None) -> pd.DataFrame:
        """Read the runs and reruns that raised, crashed or exceeded a limit, and failed metrics.

        Parameters
        ----------
        task : str, default=None
            The task to select. If None, all are read.

        Returns
        -------
        failures : pandas.DataFrame
            With the columns "dataset", "algorithm" and "reason".
        """
        query = """SELECT dataset, algorithm, failure AS reason
                   FROM used JOIN runs ON sample = used.id
                   WHERE failure IS NOT NULL
                   UNION ALL SELECT dataset, algorithm, CASE name
                       WHEN :rerun THEN 'rerun (earlier scores kept)' ELSE 'metric ' || name
                       END || ': ' || metrics.failure
                   FROM used JOIN runs ON sample = used.id JOIN metrics ON run = runs.id
                   WHERE metrics.failure IS NOT NULL ORDER BY 1, 2"""
        return self._run_query(query, task, rerun=FAILED_RERUN)

    def read_column_summaries(self, task: str | None = None) -> pd.DataFrame:
        """Read "dataset", "position", "name" and "value" for the 30 most relevant columns."""
        query = """SELECT dataset, position, name, value
                   FROM used JOIN column_summaries ON sample = used.id ORDER BY 1, 2, 3"""
        return self._run_query(query, task)

    def read_attempted_mask(self, task: str | None = None) -> pd.DataFrame:
        """Read whether each algorithm was run on each data set, successfully or not."""
        query = "SELECT dataset, algorithm FROM used JOIN runs ON sample = used.id"
        runs = self._run_query(query, task).assign(run=1)
        return runs.pivot(index="dataset", columns="algorithm", values="run").notna()

    def read_comparison_scores(
        self, metric: str, task: str | None
    ) -> tuple[pd.DataFrame, str, list[Note]]:
        """Return the scores for `sizeup.compare`, the better direction, and notes on exclusions."""
        scores, notes = select_comparable_scores(
            self.scores(metric, task), self.read_attempted_mask(task), self.datasets(task)
        )
        better_direction = "lower" if metric in LOSS_METRICS else "higher"
        return scores, better_direction, notes

    def read_versions(self, task: str | None = None) -> set[tuple[str, str]]:
        """Read the name and version of each stored measure and algorithm.

        Library versions are omitted. After a failed rerun, it is the version that was attempted.
        """
        query = """SELECT name, cast(version AS TEXT) FROM used JOIN measures ON sample = used.id
                   UNION SELECT algorithm, coalesce(metrics.version, runs.version)
                   FROM used JOIN runs ON sample = used.id
                   LEFT JOIN metrics ON run = runs.id AND name = :rerun"""
        rows = self._run_query(query, task, rerun=FAILED_RERUN).itertuples(index=False, name=None)
        return {(name, get_algorithm_version(version)) for name, version in rows}

    def read_model_archive(self, name: str, digest: str) -> bytes | None:
        """Return the archive of a stored meta-model, or None if none has this name and digest."""
        with open_database(self.path) as connection:
            query = "SELECT arrays FROM models WHERE name = ? AND digest = ?"
            row = connection.execute(query, (name, digest)).fetchone()
        return None if row is None else bytes(row[0])

    def _run_query(self, query: str, task: str | None, **parameters: object) -> pd.DataFrame:
        """Run a query that may refer to the table `used`."""
        parameters |= {"task": task, "all_sizes": self._all_sizes}
        with open_database(self.path) as connection:
            cursor = connection.execute(_USED_SAMPLES_CLAUSE + query, parameters)
            column_names = [column[0] for column in cursor.description]
            return pd.DataFrame(cursor.fetchall(), columns=column_names)

    def __repr__(self) -> str:
        return f"KnowledgeBase({str(self.path)!r})"

    def to_document(self) -> Iterator[Block]:
        """Return the blocks of the text and HTML output."""
        return view.build_document(self)

    def to_dict(self) -> dict[str, object]:
        """Return the content of the JSON output."""
        return view.build_json_dict(self)
