"""The document, JSON, Markdown and LaTeX forms of a `Comparison`."""

import re
from collections.abc import Iterator
from dataclasses import asdict
from string import ascii_lowercase
from typing import TYPE_CHECKING

import pandas as pd

from sizeup.rendering.document import Block, Bullets, Plot, TableBlock, Title
from sizeup.rendering.escaping import escape_control_characters
from sizeup.rendering.formatting import format_number
from sizeup.utils.formatting import format_count

if TYPE_CHECKING:
    from sizeup.stats.comparison import Comparison

_LATEX_ESCAPES = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    **{character: f"\\{character}" for character in "&%$#_{}"},
    # After a line break, a bracket or an asterisk would be parsed as its argument.
    **{character: f"{{{character}}}" for character in "[]*"},
}


def build_document(result: Comparison) -> Iterator[Block]:
    selection = result.selection
    algorithms = format_count(len(result.summary), "algorithm")
    runs = format_count(len(result.scores), "dataset") if selection.paired else "independent runs"
    yield Title(f"{algorithms} on {runs}; {result.better} is better")
    yield Plot("The best is on the left.", result.diagram)
    caption = "The effect is how far each trails the first. Those in one group are not told apart."
    if selection.paired and not selection.uses_means:
        caption += " Paired dominance is the fraction of datasets lost, minus the fraction won."
    if result.summary["failures"].any():
        caption += " Means and medians exclude failures."
    yield TableBlock(_build_rows(result), _build_alignment(result), caption)
    yield Bullets(result.sentences)


def build_json_dict(result: Comparison) -> dict[str, object]:
    return {
        "better": result.better,
        "paired": result.selection.paired,
        "alpha": result.alpha,
        "checks": list(map(asdict, result.selection.checks)),
        "test": asdict(result.test),
        "p_value": result.p_value,
        "posthoc": result.posthoc.name,
        "ranks": result.ranks,
        "groups": result.groups,
        "different": result.different,
        "effect": result.effect_name,
        "summary": result.summary,
        "sentences": result.sentences,
        "notes": result.notes,
    }


def format_markdown(result: Comparison) -> str:
    header, *body = ([_escape_markdown(cell) for cell in row] for row in _build_rows(result))
    delimiters = [":--" if alignment == "<" else "--:" for alignment in _build_alignment(result)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, delimiters, *body))


def _escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$!#@:]", r"\\\g<0>", text)


def format_latex(result: Comparison) -> str:
    escapes = str.maketrans(_LATEX_ESCAPES)
    header, *body = (
        " & ".join(cell.translate(escapes) for cell in row) + r" \\" for row in _build_rows(result)
    )
    column_specification = _build_alignment(result).replace("<", "l").replace(">", "r")
    begin = rf"\begin{{tabular}}{{{column_specification}}}"
    return "\n".join(
        [begin, r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
    )


def _build_rows(result: Comparison) -> list[list[str]]:
    """Build the header and a row for each algorithm, with the labels of its groups."""
    group_labels = _build_group_labels(len(result.groups))
    effect_header = f"{result.effect_name} ({100 * (1 - result.alpha):g}% interval)"
    count_columns = _build_count_columns(result)
    rows = [["algorithm", "mean rank", "mean", "median", *count_columns, effect_header, "groups"]]
    for index, (name, row) in enumerate(result.summary.iterrows()):
        effect = f"{row['effect']:.2f} ({row['low']:.2f} to {row['high']:.2f})" if index else ""
        own_labels = [
            label for label, group in zip(group_labels, result.groups, strict=True) if name in group
        ]
        rows.append(
            [
                escape_control_characters(str(name)),
                f"{row['rank']:.2f}",
                format_number(row["mean"]),
                format_number(row["median"]),
                *(f"{column.at[name]:,}" for column in count_columns.values()),
                effect,
                "".join(own_labels).strip(),
            ]
        )
    return rows


def _build_group_labels(group_count: int) -> list[str]:
    """Label the groups with letters, or with numbers if there are more than 26."""
    if group_count > len(ascii_lowercase):
        return [f"{index + 1} " for index in range(group_count)]
    return list(ascii_lowercase[:group_count])


def _build_count_columns(result: Comparison) -> dict[str, pd.Series]:
    """Build the extra column that shows on how many scores each mean is based, if they differ."""
    if result.summary["failures"].any():
        return {"failures": result.summary["failures"]}
    run_counts = result.scores.count()
    return {"runs": run_counts} if run_counts.nunique() > 1 else {}


def _build_alignment(result: Comparison) -> str:
    return "<>>>" + ">" * len(_build_count_columns(result)) + "><"
