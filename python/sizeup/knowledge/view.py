"""The text, HTML and JSON summary of a knowledge base."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from sizeup.rendering.document import Block, Bullets, Heading, TableBlock, Title
from sizeup.utils.formatting import format_count, quote

if TYPE_CHECKING:
    from sizeup.knowledge.reader import KnowledgeBase

_MAX_LISTED_FAILURES = 10


def build_document(knowledge: KnowledgeBase) -> Iterator[Block]:
    datasets = knowledge.datasets()
    yield Title(f"{knowledge.path.name}: {format_count(len(datasets), 'table')}")
    for task, task_datasets in datasets.groupby("task"):
        yield Heading(f"{str(task).capitalize()}, {format_count(len(task_datasets), 'table')}")
        yield _build_score_table(knowledge.scores(task=str(task)), task_datasets)
    yield Bullets(_format_failures(knowledge.failures()), is_warning=True)


def build_json_dict(knowledge: KnowledgeBase) -> dict[str, object]:
    return {
        "path": str(knowledge.path),
        "errors": knowledge.scores(),
        "failures": knowledge.failures().to_dict("records"),
        "skipped": knowledge.skipped,
    }


def _build_score_table(scores: pd.DataFrame, datasets: pd.DataFrame) -> TableBlock:
    win_counts = scores.eq(scores.min(axis=1), axis=0).sum()
    missing_counts = scores.isna().sum()
    mean_errors = scores.mean().sort_values()
    rows = [("algorithm", "mean error", "wins", "no score")]
    for name, error in zip(mean_errors.index, mean_errors, strict=True):
        rows.append((name, f"{error:.3f}", f"{win_counts[name]:,}", f"{missing_counts[name]:,}"))
    sampled_count = int((datasets["rows_used"] < datasets["n_rows"]).sum())
    caption = f"{sampled_count:,} sampled down; --max-rows sets the size." if sampled_count else ""
    return TableBlock(rows, "<>>>", caption)


def _format_failures(failures: pd.DataFrame) -> list[str]:
    lines = [
        f"Failed: {algorithm} on {quote(dataset)}: {reason}"
        for dataset, algorithm, reason in failures.to_numpy()
    ]
    omitted_count = len(lines) - _MAX_LISTED_FAILURES
    if omitted_count <= 0:
        return lines
    summary = f"And {omitted_count:,} more: see sizeup export FILE failures."
    return [*lines[:_MAX_LISTED_FAILURES], summary]
