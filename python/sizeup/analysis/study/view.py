"""The document and the JSON content of `Study`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd
from scipy.cluster.hierarchy import fcluster

from sizeup.analysis.study.constants import HIGH_CORRELATION
from sizeup.rendering import plots
from sizeup.rendering.document import (
    Block,
    Bullets,
    Details,
    Heading,
    Plot,
    TableBlock,
    Text,
    Title,
)
from sizeup.rules import view as rules_view
from sizeup.utils.formatting import format_count

if TYPE_CHECKING:
    from sizeup.analysis.study.replication import Study


_ALGORITHM_COLUMNS = {
    "mean_error": ("mean error", "{:.3f}"),
    "wins": ("wins", "{:.0f}"),
    "all": ("r: all", "{:.2f}"),
    "selected": ("r: selected", "{:.2f}"),
    "n_selected": ("of", "{:.0f}"),
    "trivial": ("r: trivial", "{:.2f}"),
    "suitable": ("suitable", "{:.0%}"),
    "majority": ("majority", "{:.0%}"),
}
_MAX_LISTED_ROWS = 10


def build_document(study: Study) -> Iterator[Block]:
    table_count, algorithm_count = study.errors.shape
    yield Title(
        f"A study of {format_count(table_count, f'{study.task} table')}",
        f"{algorithm_count} algorithms, {study.measures.shape[1]} meta-features",
    )
    yield from _build_algorithm_blocks(study)
    yield from _build_similarity_blocks(study)
    yield from _build_measure_blocks(study)
    if len(study.rules):
        yield Heading(study.rules.title)
        yield from rules_view.build_rule_blocks(study.rules)
    yield Details("Every error", lambda: [_build_matrix_table(study.errors, "{:.3f}")])


def _build_algorithm_blocks(study: Study) -> Iterator[Block]:
    errors = study.algorithms["mean_error"]
    metric = "RMSE" if study.task == "regression" else "error rate"
    yield Text(
        f"{study.best}, with a mean {metric} of {errors.iloc[0]:.3f}; "
        f"guessing (zeror) has {errors['zeror']:.3f}.",
        "Best algorithm: ",
    )
    yield Plot("Mean ten-fold errors.", lambda: plots.plot_bars(errors, f"mean {metric}"))
    rows = [
        (
            str(name),
            *(template.format(row[column]) for column, (_, template) in _ALGORITHM_COLUMNS.items()),
        )
        for name, row in study.algorithms.iterrows()
    ]
    yield TableBlock(
        [("algorithm", *(title for title, _ in _ALGORITHM_COLUMNS.values())), *rows],
        "<" + ">" * len(_ALGORITHM_COLUMNS),
        "r correlates predicted with real errors on held-out tables: from all measures, from those "
        "that CFS selects (so many), and from rows, columns and the error of guessing alone. "
        "Suitable is the accuracy of predicting an error within 5% of the best, beside that of "
        "the majority answer.",
    )
    top_algorithms = errors.index[:6]
    yield Plot(
        "Errors predicted from all measures, against the real ones.",
        lambda: plots.plot_agreement(
            study.errors[top_algorithms], study.predictions[top_algorithms]
        ),
    )
    findings = [
        f"The best algorithm is named rightly on {study.best_accuracy:.0%} of held-out tables; "
        f"always naming the commonest winner gets {study.best_majority:.0%}."
    ]
    if study.collinearity:
        findings.append(
            "From the columns' moments, the degree of collinearity is predicted with a correlation "
            "of {correlation:.2f}, and exactly on {accuracy:.0%} of the tables; the commonest "
            "degree gets {majority:.0%}.".format_map(study.collinearity)
        )
    yield Bullets(findings)


def _build_similarity_blocks(study: Study) -> Iterator[Block]:
    yield Heading("Algorithms that perform alike")
    names = study.errors.columns
    groups = names.to_series().groupby(fcluster(study.algorithm_linkage, 6, "maxclust"))
    yield Bullets([", ".join(members) for _, members in groups])
    yield Plot(
        "Algorithms by their errors: average linkage of Euclidean distances.",
        lambda: plots.plot_dendrogram(study.algorithm_linkage, names),
    )
    yield Plot(
        "Tables by the algorithms' errors on them.",
        lambda: plots.plot_dendrogram(study.table_linkage, study.errors.index),
    )


def _build_measure_blocks(study: Study) -> Iterator[Block]:
    yield Heading(f"Pairs of meta-features that correlate by {HIGH_CORRELATION} or more")
    yield _build_matrix_table(study.correlated_groups, "{:,}")
    pairs = study.correlated
    first_groups = pairs["first"].str.split(".").str[0]
    second_groups = pairs["second"].str.split(".").str[0]
    cross_group_pairs = pairs[first_groups != second_groups].head(_MAX_LISTED_ROWS)
    rows = [(first, second, f"{r:.2f}") for first, second, r in cross_group_pairs.to_numpy()]
    yield TableBlock([("The closest across groups", "", "r"), *rows], "<<>")
    yield Heading("The most used meta-features")
    usage = study.usage.head(_MAX_LISTED_ROWS)
    usage_rows = [(str(name), f"{fraction:.0%}") for name, fraction in usage.items()]
    caption = "How often CFS selects each, over folds and algorithms."
    yield TableBlock(usage_rows, "<>", caption, has_header=False)
    groups = ", ".join(study.group_importance.index)
    yield Text(f"For naming the best algorithm, the groups matter in this order: {groups}.")


def _build_matrix_table(frame: pd.DataFrame, template: str) -> TableBlock:
    rows = [(str(name), *map(template.format, row)) for name, row in frame.iterrows()]
    return TableBlock([("", *frame.columns), *rows], "<" + ">" * frame.shape[1])


def build_json_dict(study: Study) -> dict[str, object]:
    return {
        "task": study.task,
        "best": study.best,
        "algorithms": study.algorithms,
        "errors": study.errors,
        "predictions": study.predictions,
        "best_accuracy": study.best_accuracy,
        "best_majority": study.best_majority,
        "usage": study.usage,
        "group_importance": study.group_importance,
        "correlated_groups": study.correlated_groups,
        "collinearity": study.collinearity,
        "algorithm_linkage": study.algorithm_linkage,
        "table_linkage": study.table_linkage,
        "skipped": study.skipped,
        "notes": study.notes,
        "correlated": study.correlated.to_dict("records"),
        "rules": rules_view.build_json_dict(study.rules)["rules"],
    }
