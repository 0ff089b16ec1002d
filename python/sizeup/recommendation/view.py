"""The document and the JSON content of `Advice`."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sizeup.data.view import build_table_summary, build_table_title
from sizeup.recommendation.explanation.hardness import Hardness
from sizeup.rendering import plots
from sizeup.rendering.document import Block, Bullets, Code, Heading, Plot, TableBlock, Text
from sizeup.rendering.formatting import format_duration, format_number

if TYPE_CHECKING:
    from sizeup.recommendation.result import Advice

_MAX_PLOTTED_MEASURES = 8


def build_document(advice: Advice) -> Iterator[Block]:
    yield build_table_title(advice.table, advice.task)
    yield Text(_describe_best_choice(advice), "Best choice: ")
    yield Bullets(advice.cautions, is_warning=True)
    yield _build_ranking_plot(advice)
    yield _build_ranking_table(advice)
    yield from _build_hardness_blocks(advice.hardness)
    yield from _build_explanation_blocks(advice)
    if advice.best in advice.algorithms:
        yield Heading("In scikit-learn")
        yield Code(advice.code())


def build_json_dict(advice: Advice) -> dict[str, object]:
    return {
        **build_table_summary(advice.table),
        "task": advice.task,
        "best": advice.best,
        "single_best": advice.single_best,
        "metric": advice.metric,
        "target_std": advice.target_std,
        "rows_used": advice.rows_used,
        "ranking": advice.ranking.reset_index().to_dict("records"),
        "verified": advice.verified,
        "hardness": _build_hardness_dict(advice.hardness),
        "reasons": advice.reasons,
        "cautions": advice.cautions,
        "code": advice.code() if advice.best in advice.algorithms else None,
        "notes": advice.notes,
    }


def _describe_best_choice(advice: Advice) -> str:
    algorithm = advice.algorithms.get(advice.best)
    description = algorithm.description if algorithm else "your own"
    text = f"{advice.best} ({description})"
    if not advice.hardness.beats_baseline:
        metric_title = advice.error_scale.metric_title
        text += f", but by {metric_title} it is little or no better than guessing"
    return text


def _build_ranking_plot(advice: Advice) -> Plot:
    ranking = advice.ranking[advice.ranking["error"] < math.inf]
    caption = "Expected errors, with 90% intervals."
    if advice.verified:
        caption += " Those in orange were cross-validated."
    return Plot(
        caption, lambda: plots.plot_intervals(ranking, "error", advice.metric, advice.verified)
    )


def _build_ranking_table(advice: Advice) -> TableBlock:
    scale = advice.error_scale
    scores = scale.to_score(advice.ranking["error"], advice.target_std)
    shows_scores = scale.sign < 0 or scale.std_exponent > 0
    score_header = scale.metric.replace("rmse", "RMSE") if shows_scores else ""
    rows = [("algorithm", "error", "90% interval", score_header, "best?", "fit time", "")]
    for label, row in advice.ranking.iterrows():
        name = str(label)
        if math.isinf(row["error"]):
            rows.append((name, "fails", "", "", "", "", ""))
            continue
        error = f"{row['error']:.3f}"
        interval = f"{row['low']:.3f} to {row['high']:.3f}"
        score = format_number(float(f"{scores[name]:.3g}")) if shows_scores else ""
        probability = f"{row['p_best']:.0%}" if row["p_best"] > 0.005 else "<1%"
        fit_time = format_duration(row["seconds"])
        status = "verified" if name in advice.verified else ""
        rows.append((name, error, interval, score, probability, fit_time, status))
    article = "" if advice.metric[0].isdigit() else "the "
    return TableBlock(rows, "<>>>>><", f"The error is {article}{advice.metric}.")


def _build_hardness_blocks(hardness: Hardness) -> Iterator[Block]:
    yield Heading("How hard the data is")
    yield Text(hardness.summary)
    yield Bullets(
        [
            f"{indicator.meaning.removesuffix('.')}: {indicator.value:.3f}, "
            f"harder than {indicator.fraction_easier:.0%} ({indicator.name})."
            for indicator in hardness.indicators
        ]
    )


def _build_explanation_blocks(advice: Advice) -> Iterator[Block]:
    yield Heading("Why")
    yield Bullets(advice.explanations)
    effects = advice.attributions["effect"]
    if effects.any():
        choice, alternative = advice.comparison_pair
        largest_effects = effects[effects.abs().rank(ascending=False) <= _MAX_PLOTTED_MEASURES]
        yield Plot(
            f"The measures that favour {choice} (right) or {alternative} (left).",
            lambda: plots.plot_bars(largest_effects, "lead, in log error"),
        )


def _build_hardness_dict(hardness: Hardness) -> dict[str, object]:
    indicators = [
        {
            "name": indicator.name,
            "value": indicator.value,
            "harder_than": indicator.fraction_easier,
            "meaning": indicator.meaning,
        }
        for indicator in hardness.indicators
    ]
    return {"summary": hardness.summary, "error_left": hardness.error_ratio, "signs": indicators}
