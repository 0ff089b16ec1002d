"""`MetaFit`: a meta-model with its held-out scores and permutation importances."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Unpack

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from sizeup.analysis.meta_learning import view
from sizeup.analysis.meta_learning.learner import FittedMetaLearner
from sizeup.analysis.meta_learning.targets import ErrorTarget
from sizeup.data.sample import MAX_CANONICAL_ROWS
from sizeup.io.read_options import ReadOptions, TableLike
from sizeup.measures.engine.registry import CATALOGUE
from sizeup.measures.profile import profile
from sizeup.metamodels.features import SIZE_MEASURES
from sizeup.metamodels.regressors.ridge import Ridge
from sizeup.rendering.document import Block
from sizeup.rendering.renderable import Renderable
from sizeup.utils.argument_types import VectorLike
from sizeup.utils.arrays import BoolArray, FloatArray
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import quote_list

if TYPE_CHECKING:
    from sizeup.analysis.meta_learning.dataset import MetaDataset

_BASELINE_LANDMARKS = ["landmarks.guess", "landmarks.rmse_zeror", "landmarks.error_zeror"]
_PERMUTATION_COUNT = 5
_MAX_BATCH_CELLS = 10**7


@dataclass(frozen=True, eq=False, repr=False)
class MetaFit(Renderable):
    """The result of `MetaDataset.fit`. Every score is on held-out families.

    Attributes
    ----------
    data : MetaDataset
        The meta-dataset that was fitted.
    learner : estimator
        The unfitted, seeded meta-learner.
    select, seed
        As passed to `MetaDataset.fit`.
    """

    data: MetaDataset
    learner: BaseEstimator
    select: bool
    seed: int
    _holdout_masks: list[BoolArray]
    _fold_models: list[FittedMetaLearner]

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row for each score, the main one first, of the `model` and of a trivial `baseline`."""
        target = self.data.meta_target
        model_scores = target.compute_scores(self._holdout_outputs, self.data.scored)
        baseline_scores = target.compute_scores(self._predict_baseline(), self.data.scored)
        return pd.DataFrame({"model": model_scores, "baseline": baseline_scores})

    @property
    def score(self) -> float:
        """The accuracy, or the correlation of predicted with true errors or ranks."""
        return float(self.scores["model"].iloc[0])

    @property
    def baseline(self) -> float:
        """The same score of the trivial baseline."""
        return float(self.scores["baseline"].iloc[0])

    @property
    def predictions(self) -> pd.Series | pd.DataFrame:
        """Each table's held-out prediction, in the form of `data.y`."""
        return self.data.meta_target.decode_outputs(self._holdout_outputs, self.data.X.index)

    @property
    def losses(self) -> pd.Series:
        """Each family's mean loss, with which `sizeup.compare` can test learners."""
        values = self.data.meta_target.compute_losses(self._holdout_outputs)
        losses = pd.Series(values, self.data.X.index)
        return losses[self.data.scored].groupby(self.data.families).mean()

    @property
    def selected(self) -> pd.Series:
        """The fraction of the folds in which each measure was used."""
        fractions = np.mean([model.selected_mask for model in self._fold_models], axis=0)
        return pd.Series(fractions, self.data.X.columns).sort_values(ascending=False, kind="stable")

    @cached_property
    def importance(self) -> pd.Series:
        """For each measure, the rise in squared error when its value is from another table."""
        return self._compute_importance(self.data.X.columns)

    @cached_property
    def group_importance(self) -> pd.Series:
        """The same for each group of measures at once, so that members cannot substitute."""
        groups = self.data.X.columns.str.partition(".", expand=False).str[0]
        return self._compute_importance(groups)

    @property
    def estimator(self) -> BaseEstimator | None:
        """The learner fitted to all tables, for inspection; `predict` prepares its inputs."""
        return self._final_model.model

    def predict(
        self,
        table: TableLike,
        y: VectorLike | str | None = None,
        *,
        target: str | int | None = None,
        task: str | None = None,
        max_rows: int | None = MAX_CANONICAL_ROWS,
        distance: str = "gower",
        seed: int = 0,
        n_jobs: int | None = None,
        **read_options: Unpack[ReadOptions],
    ) -> str | float | np.bool_ | pd.Series:
        """Measure a new table, and predict the meta-dataset's target for it.

        Parameters
        ----------
        table, y, target, task, max_rows, distance, seed, n_jobs, **read_options
            As for `sizeup.profile`.

        Returns
        -------
        prediction : str, float, bool or pandas.Series
            One row of the form of `data.y`.

        Raises
        ------
        InputError
            If the table's task is not that of the meta-dataset.
        """
        table_profile = profile(
            table,
            y,
            target=target,
            task=task,
            measures=self.data.X.columns,
            max_rows=max_rows,
            distance=distance,
            seed=seed,
            n_jobs=n_jobs,
            **read_options,
        )
        table_task = table_profile.table.task
        inapplicable_names = [
            name for name in table_profile.undefined if table_task not in CATALOGUE[name].tasks
        ]
        if inapplicable_names:
            raise InputError(
                f"The table's task, {table_task!r}, is not the model's: "
                f"it has no {quote_list(inapplicable_names, 1)}."
            )
        inputs = self.data.build_inputs(table_profile.values.to_frame().T)
        outputs = self._final_model.predict_outputs(inputs)
        index = pd.Index([table_profile.table.name])
        return self.data.meta_target.decode_outputs(outputs, index).iloc[0]

    def __repr__(self) -> str:
        return f"MetaFit of {self.data!r}\n{self.scores.round(3).to_string()}"

    def to_document(self) -> Iterator[Block]:
        """Return the blocks of the text and HTML output."""
        return view.build_document(self)

    def to_dict(self) -> dict[str, object]:
        """Return the content of the JSON output."""
        return view.build_json_dict(self)

    @cached_property
    def _inputs(self) -> FloatArray:
        return self.data.build_inputs(self.data.X)

    @cached_property
    def _final_model(self) -> FittedMetaLearner:
        row_mask = np.ones(len(self._inputs), bool)
        target = self.data.meta_target
        return FittedMetaLearner.fit(self.learner, self._inputs, target, row_mask, self.select)

    @cached_property
    def _holdout_outputs(self) -> FloatArray:
        outputs = np.empty(self.data.meta_target.training_targets.shape)
        for holdout_mask, model in zip(self._holdout_masks, self._fold_models, strict=True):
            outputs[holdout_mask] = model.predict_outputs(self._inputs[holdout_mask])
        return outputs

    def _predict_baseline(self) -> FloatArray:
        target = self.data.meta_target
        log_sizes = self.data.X.filter(SIZE_MEASURES).apply(np.log)
        trivial_measures = log_sizes.join(self.data.X.filter(_BASELINE_LANDMARKS))
        outputs = np.empty(target.training_targets.shape)
        if not isinstance(target, ErrorTarget) or trivial_measures.empty:
            # One constant for all folds: one fitted in each fold is biased against its test tables.
            outputs[:] = target.predict_constant(self.data.scored)
            return outputs
        inputs = trivial_measures.fillna(trivial_measures.median()).to_numpy()
        for holdout_mask in self._holdout_masks:
            weights = (~holdout_mask).astype(float)
            model = Ridge.fit(inputs, target.training_targets, weights, penalty=1e-6)
            outputs[holdout_mask] = model.predict(inputs[holdout_mask])
        return outputs

    def _compute_importance(self, column_groups: pd.Index) -> pd.Series:
        """Return the permutation importance of each group of columns that share a label."""
        codes, names = pd.factorize(column_groups)
        targets = self.data.meta_target.training_targets
        # Axes: variant, table, column. Variant 0 is unchanged, and each other replaces one group.
        is_replaced = (np.arange(-1, len(names))[:, None] == codes)[:, None, :]
        rng = np.random.default_rng([self.seed, 1])
        increases = np.zeros(len(names))
        for holdout_mask, model in zip(self._holdout_masks, self._fold_models, strict=True):
            training_indices = np.flatnonzero(~holdout_mask)
            indices = np.repeat(np.flatnonzero(holdout_mask & self.data.scored), _PERMUTATION_COUNT)
            batch_count = 1 + indices.size * is_replaced.size // _MAX_BATCH_CELLS
            for batch in np.array_split(indices, batch_count):
                if not len(batch):
                    continue
                replacements = self._inputs[rng.choice(training_indices, len(batch))]
                variants = np.where(is_replaced, replacements, self._inputs[batch])
                outputs = model.predict_outputs(np.vstack(list(variants)))
                residuals = outputs.reshape(*variants.shape[:2], -1) - targets[batch]
                squared_errors = (residuals**2).mean(axis=2).sum(axis=1)
                increases += squared_errors[1:] - squared_errors[0]
        mean_increases = increases / _PERMUTATION_COUNT / self.data.scored.sum()
        importance = pd.Series(mean_increases, names, name="importance")
        return importance.sort_values(ascending=False, kind="stable")
