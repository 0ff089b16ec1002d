"""`sizeup generate`."""

from typing import Literal

import click

import sizeup
from sizeup.cli import options


@click.command(short_help="Write a collection of artificial tables.")
@click.argument("kind", type=click.Choice(["friedman"]))
@click.argument("directory")
@click.option("--rows", type=int, help="Write one table, of this many rows.  [default: 1000]")
@click.option("--columns", type=int, help="Write one table, of this many inputs.  [default: 10]")
@click.option("--degree", type=int, help="Write one table, of collinearity 0 to 4.  [default: 0]")
@options.seed
def generate(
    kind: Literal["friedman"],
    directory: str,
    rows: int | None,
    columns: int | None,
    degree: int | None,
    seed: int,
) -> None:
    """Write the 80 Friedman regression tables to DIRECTORY, with a manifest, and list them."""
    from sizeup.rendering.escaping import escape_control_characters

    paths = sizeup.generate(
        kind, directory, row_count=rows, column_count=columns, degree=degree, seed=seed
    )
    for path in paths:
        click.echo(escape_control_characters(str(path)))
