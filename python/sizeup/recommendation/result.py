"""`Advice`, the result of `recommend`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from sizeup.data.notes import Note
from sizeup.data.table import Table
from sizeup.metamodels.error_scale import ErrorScale
from sizeup.portfolio.code_generation import generate_source
from sizeup.portfolio.registry import Algorithm, find_algorithm
from sizeup.recommendation import view
from sizeup.recommendation.explanation.hardness import Hardness
from sizeup.rendering.document import Block
from sizeup.rendering.renderable import Renderable
from sizeup.utils.arrays import compute_std
from sizeup.utils.entry_points import entry_point

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline


@dataclass(frozen=True, eq=False, repr=False)
class Advice(Renderable):
    """Algorithms ranked for one table.

    Attributes
    ----------
    ranking : pandas.DataFrame
        A row for each algorithm, best first. `error` is its expected cross-validated error, `low`
        and `high` bound a 90% interval, `p_best` is its probability of being best, and `seconds` is
        the approximate time of one fit to all rows on one core. With a `metric`, `score` is the
        expected value of that metric. An algorithm that failed, on this table or on most similar
        ones, has an infinite error.
    cautions : list of str
        Sentences on the limits of the ranking.
    explanations : list of str
        Sentences on the evidence for the ranking.
    comparison_pair : tuple of str
        The meta-model's choice before verification, and its main alternative.
    attributions : pandas.DataFrame
        How much each measure favours the first of `comparison_pair` over the second.
    hardness : Hardness
        The table's difficulty, relative to the reference data sets.
    single_best : str
        The algorithm with the lowest mean error in the knowledge base.
    verified : list of str
        The algorithms that were cross-validated on this table.
    task : {"classification", "regression", "clustering"}
        The task that the algorithms solve.
    rows_used : int
        The number of rows that were measured.
    notes : list of Note
        Diagnostics from reading, measuring and verification.
    table : Table
        The table as it was read.
    read_call_source : str or None
        For a table from a file, the source code of the call that reads it.
    error_scale : ErrorScale
        The conversion between errors and the metric's scores.
    seed : int
        The seed of the estimators.
    algorithms : dict of str to Algorithm
        The algorithms that `estimator` can build: the portfolio and the caller's own.
    """

    ranking: pd.DataFrame
    cautions: list[str]
    explanations: list[str]
    comparison_pair: tuple[str, str]
    attributions: pd.DataFrame
    hardness: Hardness
    single_best: str
    verified: list[str]
    task: str
    rows_used: int
    notes: list[Note]
    table: Table
    read_call_source: str | None
    error_scale: ErrorScale
    seed: int
    algorithms: dict[str, Algorithm]

    @property
    def best(self) -> str:
        """The first algorithm of the ranking."""
        return str(self.ranking.index[0])

    @property
    def reasons(self) -> list[str]:
        """The cautions, followed by the explanations."""
        return [*self.cautions, *self.explanations]

    @property
    def metric(self) -> str:
        """A description of the error measure."""
        return self.error_scale.error_title

    @property
    def target_std(self) -> float | None:
        """In regression, the factor from an error to the target's units."""
        return compute_std(self.table.y) if self.table.task == "regression" else None

    @entry_point
    def estimator(self, name: str | None = None) -> Pipeline:
        """Build an unfitted pipeline that takes raw rows.

        Parameters
        ----------
        name : str, default=None
            A ranked algorithm. If None, the best.

        Returns
        -------
        pipeline : sklearn.pipeline.Pipeline
            The column parser, the preprocessing and the model.
        """
        table = self.table
        algorithm = self._find_algorithm(name)
        return algorithm.build_pipeline(
            table.to_sample(), self.seed, table.schema, table.target_column
        )

    @entry_point
    def code(self, name: str | None = None) -> str:
        """Generate the source code of a pipeline, in terms of scikit-learn's classes.

        Parameters
        ----------
        name : str, default=None
            A ranked algorithm. If None, the best.

        Returns
        -------
        source : str
            For a table from a file, it also reads the file and fits the pipeline.
        """
        algorithm = self._find_algorithm(name)
        return generate_source(algorithm, self.table, self.seed, self.read_call_source)

    def _find_algorithm(self, name: str | None) -> Algorithm:
        return find_algorithm(self.algorithms, name or self.best, self.ranking.index)

    def __repr__(self) -> str:
        return f"Advice for {self.table!r}\n{self.ranking.round(3).to_string()}"

    def to_document(self) -> Iterator[Block]:
        """Return the blocks of the text and HTML output."""
        return view.build_document(self)

    def to_dict(self) -> dict[str, object]:
        """Return the content of the JSON output."""
        return view.build_json_dict(self)
