"""The output of `sizeup profile --list`, with each numbered family of measures on one line."""

import re
from collections.abc import Iterator, Sequence

from sizeup.measures.engine.registry import Measure
from sizeup.measures.presets import PRESETS
from sizeup.rendering.formatting import format_columns


def group_measures(measures: Sequence[Measure]) -> dict[str, dict[str, list[Measure]]]:
    """Index `measures` by group and then by family name, both in order of first appearance."""
    groups: dict[str, dict[str, list[Measure]]] = {}
    for measure in measures:
        families = groups.setdefault(measure.group, {})
        families.setdefault(_format_family_name(measure), []).append(measure)
    return groups


def _format_family_name(measure: Measure) -> str:
    """Return a name such as "ratios.A_to_B", "statistics.mad_*" or "pca.freq_1..10"."""
    if measure.group == "ratios":
        return "ratios.A_to_B"
    if measure.stem:
        return f"{measure.stem}_*"
    return re.sub(r"_\d+$", "_1..10", measure.name)


def format_meaning(measure: Measure) -> str:
    """Describe the family of `measure`, with its labels if it has any."""
    meaning = measure.meaning
    if measure.stem:  # Remove the name of the summary, which is in parentheses.
        meaning = re.sub(r" \([^(]*\)\.$", ".", meaning)
    labels = ", ".join(f"{code} {label}" for code, label in enumerate(measure.labels))
    return f"{meaning} {labels}." if labels else meaning


def format_tasks(measure: Measure) -> str:
    descriptions_by_count = {1: measure.tasks[0], 2: "with a target", 3: "any"}
    return descriptions_by_count[len(measure.tasks)]


def format_presets(measure: Measure) -> str:
    names = [name for name, includes in PRESETS.items() if name != "all" and includes(measure)]
    return ", ".join(names)


def format_measure_list(measures: Sequence[Measure]) -> Iterator[str]:
    """Yield the lines of the list."""
    for group, families in group_measures(measures).items():
        rows = [
            (name, format_tasks(members[0]), format_meaning(members[0]))
            for name, members in families.items()
        ]
        yield f"{group}:"
        yield from format_columns(rows, "<<")
        yield ""
    yield f"Presets: {', '.join(PRESETS)}. A name with * is a vector: see --summaries."
