"""`sizeup export`."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import click

from sizeup.cli import inputs, options

if TYPE_CHECKING:
    import pandas as pd

_PART_CHOICE = click.Choice(["scores", "folds", "measures", "tables", "failures"])


@click.command(short_help="Print part of a knowledge base as CSV.")
@click.argument("file")
@click.argument("part", type=_PART_CHOICE, default="scores")
@options.metric
@options.task_filter
@click.option("--out", metavar="FILE", help="Write to this new file, and print nothing.")
def export(
    file: str, part: str, metric: str, task: options.TaskName | None, out: str | None
) -> None:
    """Print part of the knowledge base FILE as CSV. "shipped" names the bundled one."""
    from sizeup.rendering.escaping import escape_control_characters
    from sizeup.utils.files import format_csv, write_file

    knowledge = inputs.open_knowledge_base(file)
    readers: dict[str, Callable[..., pd.DataFrame]] = {
        "scores": partial(knowledge.scores, metric=metric),
        "folds": knowledge.fold_scores,
        "measures": knowledge.measures,
        "tables": knowledge.datasets,
        "failures": knowledge.failures,
    }
    csv_text = format_csv(readers[part](task=task))
    if out:
        write_file(out, csv_text)
    else:
        lines = map(escape_control_characters, csv_text.split("\n"))
        click.echo("\n".join(lines), nl=False)
