"""Reading a wide or long table of scores into a frame with a column for each algorithm."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sizeup.data.frames import find_columns, to_frame
from sizeup.data.notes import Note
from sizeup.data.parsing.labels import normalise_text
from sizeup.data.type_inference import ParseOptions, infer_column
from sizeup.io.raw_input import is_file
from sizeup.io.readers.formats import read_file
from sizeup.io.readers.options import FileOptions
from sizeup.stats import score_columns
from sizeup.stats.summaries import find_summary_rows, is_named_as_summary, is_summary
from sizeup.utils.argument_types import FileLike, FrameLike
from sizeup.utils.arrays import BoolArray, FloatArray
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import format_count, quote, quote_list

_ROLE_PATTERNS = {
    "algorithm": r"(algorithm|algo|model|method|classifier|regressor|learner|estimator)s?",
    "dataset": r"(data ?set|data|table|task|problem|benchmark|instance)s?",
    "replicate": r"(fold|run|seed|repeat|repetition|trial|split|iteration)s?",
}
_FOLD_NAME = re.compile(r"(fold|split)s?([ _]?(name|id))?", re.IGNORECASE)
_MEAN_RANK_NAME = re.compile(r"(mean|avg\.?|average)[ _]rank(s|ing)?:?", re.IGNORECASE)


@dataclass(frozen=True)
class NamedColumns:
    """The columns that the user names. `scores` is for a wide table, and `score` for a long one."""

    algorithm: str | None = None
    dataset: str | None = None
    score: str | None = None
    scores: Sequence[str] | None = None


def read_scores(
    source: FileLike | FrameLike, named_columns: NamedColumns, paired: bool, better: str | None
) -> tuple[pd.DataFrame, list[Note]]:
    """Read the scores, with notes. A missing, infinite or unparsable score is NaN."""
    if is_file(source):
        raw_table = read_file(source, FileOptions())
        parse_options = ParseOptions(raw_table.decimal)
        parser = _ScoreParser(raw_table.frame, parse_options, list(raw_table.notes), paired)
    else:
        if isinstance(source, dict):
            source = _join_samples(source, paired)
        frame, _ = to_frame(source)
        parser = _ScoreParser(frame, ParseOptions(), [], paired)
    algorithm = parser.find_column("algorithm", named_columns.algorithm)
    if algorithm is None:
        scores = parser.parse_wide_table(named_columns, better)
    else:
        scores = parser.parse_long_table(algorithm, named_columns)
    values = scores.to_numpy(dtype=float)
    values = np.where(np.isinf(values), np.nan, values)
    names = pd.Index(scores.columns.tolist(), dtype=object)  # Faster lookups than with dtype str.
    return pd.DataFrame(values, scores.index, names), parser.notes


def _join_samples(samples: Mapping[object, Sequence[float]], paired: bool) -> pd.DataFrame:
    """Join by index label. Independent samples may differ in length and in label_names."""
    columns = {name: pd.Series(sample) for name, sample in samples.items()}
    if not paired:
        columns = {name: column.reset_index(drop=True) for name, column in columns.items()}
    try:
        return pd.DataFrame(columns)
    except ValueError as error:
        raise InputError(f"The scores cannot be paired by their indexes: {error}.") from error


def _has_role(name: str, role: str) -> bool:
    return bool(re.fullmatch(rf"{_ROLE_PATTERNS[role]}([ _]?(name|id))?", name, re.IGNORECASE))


@dataclass(frozen=True, eq=False)
class _ScoreParser:
    """Extracts the scores from `frame`, and appends to `notes` what it skips or averages."""

    frame: pd.DataFrame
    parse_options: ParseOptions
    notes: list[Note]
    paired: bool

    def find_column(self, role: str, requested_name: str | None) -> str | None:
        """Return the requested column, or else the first non-empty one named for `role`."""
        if requested_name is not None:
            return find_columns([requested_name], self.frame)[0]
        names = [name for name in self.frame.columns.tolist() if _has_role(name, role)]
        names = [name for name in names if self.frame[name].notna().any()]
        return next((name for name in names if not self.is_instance_count(name)), None)

    def is_instance_count(self, name: str) -> bool:
        return name.lower() == "instances" and not self.holds_text(name)

    def holds_text(self, name: str) -> bool:
        """Return whether a column holds names, remarks or dates, not scores or failed runs."""
        column = self.frame[name]
        if score_columns.is_named_as_remarks(name):
            return True
        if column.dtype.kind in "fiub":
            return False
        column = column.astype(object).map(score_columns.strip_annotation)
        number_count, fraction_count, text_count = score_columns.count_cell_types(column)
        if number_count > text_count + fraction_count or not text_count + fraction_count:
            return False
        inferred_column = infer_column(name, self.frame[name], None, self.parse_options)
        column_type = inferred_column.column.column_type
        if column_type in ("number", "date"):
            return column_type == "date"
        # Scores in an unknown notation must raise an error, and not be skipped as remarks.
        return name == self.frame.columns[0] or text_count >= number_count + fraction_count

    def holds_labels(self, name: str) -> bool:
        is_role = any(_has_role(name, role) for role in _ROLE_PATTERNS)
        if is_role and not self.is_instance_count(name):
            return bool(self.frame[name].notna().any())
        return self.holds_text(name)

    def parse_scores(self, name: str) -> FloatArray:
        column = self.frame[name]
        if column.dtype.kind not in "fiubm":
            column = column.astype(object).map(score_columns.strip_annotation)
            if not any(score_columns.count_cell_types(column)):
                return np.full(len(column), np.nan)
        inferred_column = infer_column(name, column, "number", self.parse_options)
        if column.dtype.kind == "O" and not score_columns.is_named_as_statistic(name):
            self.check_unparsed_cells(name, np.isnan(inferred_column.values))
        self.notes.extend(inferred_column.notes)
        return inferred_column.values

    def check_unparsed_cells(self, name: str, missing_mask: BoolArray) -> None:
        """Raise `InputError` for a mistyped score, which would rank last as a failed run."""
        for label, row in self.frame[missing_mask].iterrows():
            if not score_columns.is_malformed_score(row[name]):
                continue
            if not any(map(_is_named_as_derived, [label, *row.drop(name)])):
                raise InputError(
                    f"Column {quote(name)} holds {quote(row[name])}. Write it as a number, or "
                    "leave the cell empty for a failed run."
                )

    def parse_score_columns(self, names: list[str]) -> pd.DataFrame:
        if (self.frame.dtypes[names] == np.float64).all():
            return self.frame[names].replace([np.inf, -np.inf], np.nan)
        return pd.DataFrame({name: self.parse_scores(name) for name in names}, self.frame.index)

    def parse_dataset_labels(self, name: str) -> pd.Series:
        if self.paired and _FOLD_NAME.fullmatch(name):
            message = (
                "holds folds of one table. They share rows, so p is too small; "
                "sizeup.stats.corrected_t_test allows for that."
            )
            self.notes.append(Note("folds", message, name))
        return self.frame[name].ffill().map(normalise_text)

    def add_non_score_note(self, name: str, description: str) -> None:
        self.notes.append(Note("layout", f"holds {description}, not scores: skipped.", name))

    def parse_wide_table(self, named_columns: NamedColumns, better: str | None) -> pd.DataFrame:
        if named_columns.score is not None:
            raise InputError(
                f"score={named_columns.score!r} requires a long table; set algorithm too."
            )
        dataset = self.find_column("dataset", named_columns.dataset)
        requested_names = list(dict.fromkeys(find_columns(named_columns.scores or (), self.frame)))
        names = self.frame.columns.tolist()
        label_names = [
            name
            for name in names
            if name not in requested_names and (name == dataset or self.holds_labels(name))
        ]
        score_names = requested_names or [name for name in names if name not in label_names]
        scores = self.parse_score_columns(score_names)
        if scores.empty:
            return scores
        if len(label_names) > 1 and scores.shape[1] == 1:
            raise InputError(
                "The table has only one score column. If it is in long form, name its columns with "
                "algorithm and dataset."
            )
        dataset = dataset or self.select_dataset_column(label_names, scores)
        if dataset is not None:
            scores.index = pd.Index(self.parse_dataset_labels(dataset))
            scores = self.drop_unlabelled_summary(scores, dataset)
        if not requested_names:
            for name in label_names:
                if name != dataset and not _has_role(name, "replicate"):
                    self.add_non_score_note(name, "text")
            scores = self.drop_non_score_columns(scores, better)
        scores = self.drop_summary_rows(scores)
        return self.average_replicates(scores, has_dataset_column=dataset is not None)

    def select_dataset_column(self, label_names: list[str], numbers: pd.DataFrame) -> str | None:
        """Prefer text before the first score, then an identifier, then a fold or run."""
        text_names = []
        identifiers = []
        for name in self.frame.columns.tolist():
            if name in label_names:
                if not (_has_role(name, "replicate") or score_columns.is_named_as_remarks(name)):
                    text_names.append(name)
            elif name not in numbers:
                continue
            elif score_columns.is_row_number(numbers[name]):
                identifiers.append(name)
            elif not score_columns.may_precede_labels(numbers[name]):
                break
        # In "domain, name", the second column identifies the dataset.
        unique_text_names = [name for name in text_names if self.frame[name].is_unique]
        replicates = [name for name in label_names if _has_role(name, "replicate")]
        return next(iter(unique_text_names + text_names + identifiers + replicates), None)

    def parse_long_table(self, algorithm: str, named_columns: NamedColumns) -> pd.DataFrame:
        if named_columns.scores is not None:
            raise InputError(f"columns is for a wide table, but {quote(algorithm)} has algorithms.")
        dataset = self.find_column("dataset", named_columns.dataset)
        dataset = dataset or self.find_column("replicate", None)
        other_names = [name for name in self.frame.columns if name not in (algorithm, dataset)]
        algorithms = self.frame[algorithm].ffill().map(normalise_text)
        score_names = self.find_long_score_columns(other_names, named_columns.score)
        if len(score_names) != 1:
            candidates = quote_list(score_names or other_names)
            message = f"score must name the column of scores: one of {candidates}."
            if algorithms.is_unique:
                message += " If each is a dataset, transpose the table."
            raise InputError(message)
        if self.paired and dataset is None:
            raise InputError(
                "Name the column of datasets with dataset, or set paired=False (--independent)."
            )
        scores = self.parse_score_columns(score_names)[score_names[0]]
        if not self.paired or dataset is None:
            groups = scores.groupby(algorithms, sort=False)
            return pd.DataFrame({name: runs.reset_index(drop=True) for name, runs in groups})
        datasets = self.parse_dataset_labels(dataset)
        cells = scores.groupby([datasets, algorithms], sort=False)
        if cells.size().max() > 1:
            non_score_names = [name for name in other_names if name not in score_names]
            self.check_replicates(non_score_names, [datasets, algorithms])
            self.notes.append(
                Note("averaged", "Several scores for one dataset and algorithm are averaged.")
            )
        wide = cells.mean(skipna=False).unstack(sort=False)
        return self.drop_summary_rows(self.drop_summary_columns(wide))

    def find_long_score_columns(self, names: list[str], score: str | None) -> list[str]:
        if score is not None:
            return find_columns([score], self.frame)
        return [
            name
            for name in names
            if not (score_columns.is_named_as_row_number(name) or self.holds_labels(name))
        ]

    def check_replicates(self, names: list[str], group_keys: list[pd.Series]) -> None:
        """Raise `InputError` if the rows to average differ in a label such as the metric."""
        for name in names:
            may_vary = (
                _has_role(name, "replicate")
                or score_columns.is_named_as_row_number(name)
                or score_columns.is_named_as_remarks(name)
            )
            if may_vary or not self.holds_labels(name):
                continue
            if self.frame[name].groupby(group_keys).nunique().max() > 1:
                raise InputError(
                    f"The scores differ in {quote(name)}. Select the rows of one of its values."
                )

    def drop_non_score_columns(self, scores: pd.DataFrame, better: str | None) -> pd.DataFrame:
        data_rows = _select_data_rows(scores)
        descriptions = score_columns.find_named_non_scores(data_rows)
        counters = score_columns.find_row_counters(data_rows.drop(columns=list(descriptions)))
        descriptions |= dict.fromkeys(counters, "row numbers")
        for name, description in descriptions.items():
            self.add_non_score_note(name, description)
        scores = self.drop_summary_columns(scores.drop(columns=list(descriptions)))
        score_columns.check_scales(data_rows[scores.columns], better)
        return scores

    def drop_summary_columns(self, scores: pd.DataFrame) -> pd.DataFrame:
        if not any(map(is_named_as_summary, scores.columns)):
            return scores
        data_rows = _select_data_rows(scores).reset_index(drop=True)
        names = scores.columns[find_summary_rows(data_rows.T)]
        for name in names:
            self.notes.append(Note("layout", "summarises the other columns: skipped.", name))
        return scores.drop(columns=names)

    def drop_summary_rows(self, scores: pd.DataFrame) -> pd.DataFrame:
        if not _find_derived_rows(scores).any():
            return scores
        is_excluded = np.array(list(map(score_columns.is_named_as_statistic, scores.index)), bool)
        remaining_indices = np.flatnonzero(~is_excluded)
        summary_indices = remaining_indices[find_summary_rows(scores[~is_excluded])]
        is_excluded[summary_indices] = True
        if is_excluded.any():
            names = quote_list(scores.index[is_excluded].unique())
            self.notes.append(Note("layout", f"{names} summarises the other rows: skipped."))
        scores = scores[~is_excluded]
        for name in scores.index:
            if _MEAN_RANK_NAME.fullmatch(str(name)):
                raise InputError(
                    f"Row {quote(name)} does not hold the mean ranks of the other rows. Remove "
                    "it, or rename it if it is a dataset."
                )
            if str(name).lower() in ("mean", "average", "median", "total"):
                message = f"Row {quote(name)} does not summarise the others, so it is a dataset."
                self.notes.append(Note("layout", message))
        return scores

    def drop_unlabelled_summary(self, scores: pd.DataFrame, dataset: str) -> pd.DataFrame:
        """Drop an unlabelled last row that is a summary, not a run of the dataset above it."""
        is_unlabelled = self.frame[dataset].iloc[-1:].isna().any()
        if is_unlabelled and is_summary("mean or total", scores.iloc[-1], scores.iloc[:-1]):
            self.notes.append(Note("layout", "The last row summarises the other rows: skipped."))
            return scores.iloc[:-1]
        return scores

    def average_replicates(self, scores: pd.DataFrame, has_dataset_column: bool) -> pd.DataFrame:
        """Average the rows of each dataset, because its folds are not independent."""
        is_named = has_dataset_column or scores.index.dtype.kind not in "iu"
        if not (self.paired and is_named) or scores.index.is_unique:
            return scores
        means = scores.groupby(level=0, sort=False).mean(skipna=False)
        self.notes.append(
            Note("averaged", f"The rows are averaged into {format_count(len(means), 'dataset')}.")
        )
        return means


def _is_named_as_derived(name: object) -> bool:
    return is_named_as_summary(name) or score_columns.is_named_as_statistic(name)


def _find_derived_rows(scores: pd.DataFrame) -> BoolArray:
    """Return which rows are named as a summary or a test result."""
    if scores.index.dtype.kind in "iu":
        return np.zeros(len(scores), bool)
    # Many names differ only in their digits, so few are left to be matched.
    stems = scores.index.to_flat_index().map(str).str.replace(r"\d+", "0", regex=True)
    return stems.isin([stem for stem in stems.unique() if _is_named_as_derived(stem)])


def _select_data_rows(scores: pd.DataFrame) -> pd.DataFrame:
    is_derived = _find_derived_rows(scores)
    return scores if is_derived.all() else scores[~is_derived]
