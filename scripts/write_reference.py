"""Write docs/measures-reference.md from the measures' declarations."""

from pathlib import Path

from sizeup.cli import measure_list
from sizeup.measures import select_measures
from sizeup.measures.engine.registry import Measure
from sizeup.measures.pymfe_names import PYMFE_NAMES
from sizeup.measures.study_names import STUDY_NAMES

REFERENCE_PATH = Path(__file__).parents[1] / "docs/measures-reference.md"
INTRODUCTION = """# Every measure

`make reference` writes this page from the declarations. [Measures](measures.md) has the method.

A name that ends in `_*` is a vector, which is given as `_mean` and `_sd`. "Units" marks a measure
that changes with a column's unit or origin. The last column has its name in pymfe and in the study
of Amasyalı and Ersoy; "our completion" marks what we add to the study's partial lists to make 295.
"""
TABLE_HEADER = """| Name | Meaning | Tasks | Units | Presets | Elsewhere |
| --- | --- | --- | --- | --- | --- |"""


def format_external_names(members: list[Measure]) -> str:
    """List the names of a family of measures in pymfe and in the study."""
    measure = members[0]
    names = [
        f"`{pymfe_name}`"
        for pymfe_name, sizeup_name in PYMFE_NAMES.items()
        if sizeup_name == (measure.stem or measure.name)
    ]
    if measure.name in STUDY_NAMES:
        study_name = STUDY_NAMES[measure.name]
        suffix = "..10" if len(members) > 1 else ""
        names.append(f"`{study_name}{suffix}`" if study_name else "our completion")
    return ", ".join(names)


def format_family_row(name: str, members: list[Measure]) -> str:
    measure = members[0]
    cells = [
        f"`{name}`",
        measure_list.format_meaning(measure).replace("*", r"\*"),
        measure_list.format_tasks(measure),
        "" if measure.unit_free else "yes",
        measure_list.format_presets(measure),
        format_external_names(members),
    ]
    return f"| {' | '.join(cells)} |"


def format_reference() -> str:
    lines = [INTRODUCTION]
    for group, families in measure_list.group_measures(select_measures("all")).items():
        citations = dict.fromkeys(members[0].citation for members in families.values())
        lines += [f"## {group}", "", f"After {'; '.join(citations)}.", "", TABLE_HEADER]
        lines += [format_family_row(name, members) for name, members in families.items()]
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    REFERENCE_PATH.write_text(format_reference(), "utf-8")
