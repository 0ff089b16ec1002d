"""The document and the JSON form of `Rules`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from sizeup.rendering.document import Block, Bullets, Details, Plot, TableBlock, Text, Title
from sizeup.utils.formatting import format_count

if TYPE_CHECKING:
    from sizeup.rules.rule import Rule, Rules

_MAX_VISIBLE_RULES = 200
_DETAIL_COLUMNS = {
    "bss": ("BSS", "{:.3g}"),
    "held_out_rows": ("held out", "{:,}"),
    "held_out_accuracy": ("accuracy", "{:.0%}"),
    "held_out_base": ("without", "{:.0%}"),
}
"""The heading and the format of each key of `Rule.details` that is displayed."""


def build_document(rules: Rules) -> Iterator[Block]:
    yield Title(rules.title, format_count(len(rules), "rule"))
    yield from build_rule_blocks(rules)
    if rules.tree is not None:
        yield Plot("The whole tree.", rules.tree.plot)
    if rules:
        yield Details("Every metric", lambda: [_build_metric_table(rules[:_MAX_VISIBLE_RULES])])


def build_rule_blocks(rules: Rules) -> Iterator[Block]:
    """Yield the table of rules and the findings, without a title."""
    if rules:
        yield _build_rule_table(rules)
    else:
        yield Text(
            "No rule meets the thresholds. A lower min_support or min_confidence may find some."
        )
    yield Bullets(rules.findings)


def build_json_dict(rules: Rules) -> dict[str, object]:
    records = rules.frame().to_dict("records")
    return {
        "title": rules.title,
        "rules": [
            {"text": str(rule), **record, "cells": _build_cell_dict(rule)}
            for rule, record in zip(rules, records, strict=True)
        ],
        "findings": list(rules.findings),
        "notes": list(rules.notes),
    }


def _build_cell_dict(rule: Rule) -> dict[str, int]:
    return {
        "both": rule.contingency_table.both,
        "only_conditions": rule.contingency_table.only_conditions,
        "only_then": rule.contingency_table.only_then,
        "neither": rule.contingency_table.neither,
    }


def _build_rule_table(rules: Rules) -> TableBlock:
    visible_rules = rules[:_MAX_VISIBLE_RULES]
    details = {key: column for key, column in _DETAIL_COLUMNS.items() if key in rules[0].details}
    headings = ["rows", "accuracy", "lift", *(heading for heading, _ in details.values())]
    rows = [(*headings, "rule")]
    for rule, lift in zip(visible_rules, visible_rules.metrics["lift"], strict=True):
        cells = [f"{rule.covered:,}", f"{rule.accuracy:.0%}", f"{lift:.2f}"]
        cells += [template.format(rule.details[key]) for key, (_, template) in details.items()]
        rows.append((*(cell.removeprefix("nan%") for cell in cells), str(rule)))
    hidden_count = len(rules) - len(visible_rules)
    caption = f"And {hidden_count:,} more." if hidden_count else ""
    return TableBlock(rows, ">" * len(headings), caption)


def _build_metric_table(rules: Rules) -> TableBlock:
    header = ("rule", *rules.metrics)
    rows = [
        (str(number), *(f"{value:.3g}" for value in values))
        for number, values in enumerate(rules.metrics.to_numpy(), 1)
    ]
    return TableBlock([header, *rows], ">" * len(header))
