"""The `sizeup` command. Commands import what they need when run, so that `--help` is fast."""

import io
import sys

import click

from sizeup.cli.benchmark import benchmark
from sizeup.cli.cluster import cluster
from sizeup.cli.compare import compare
from sizeup.cli.evaluate import evaluate
from sizeup.cli.export import export
from sizeup.cli.generate import generate
from sizeup.cli.merge import merge
from sizeup.cli.profile import profile
from sizeup.cli.recommend import recommend
from sizeup.cli.rules import rules
from sizeup.cli.study import study
from sizeup.utils.errors import InputError

_INTERRUPTED_EXIT_CODE = 130  # 128 + SIGINT, as shells report it.


class _InvalidInput(click.ClickException):
    """Click prints the message without a traceback or the usage text."""

    exit_code = 2


class _CommandGroup(click.Group):
    """Converts `InputError`, `MemoryError` and Ctrl-C to exit statuses."""

    def invoke(self, ctx: click.Context) -> object:
        for stream in (sys.stdout, sys.stderr):
            # The terminal's encoding may lack a character of a column name.
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except InputError as error:
            from sizeup.rendering.escaping import escape_control_characters

            raise _InvalidInput(escape_control_characters(str(error))) from error
        except MemoryError as error:
            raise _InvalidInput("The table does not fit in memory. Pass a subset of it.") from error
        except KeyboardInterrupt:
            ctx.exit(_INTERRUPTED_EXIT_CODE)


@click.group(
    "sizeup",
    cls=_CommandGroup,
    commands=[
        recommend,
        profile,
        benchmark,
        evaluate,
        compare,
        study,
        cluster,
        rules,
        generate,
        merge,
        export,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="sizeup")
def main() -> None:
    """Measure a table, and learn which algorithm will do best on it.

    \b
    Start with:  sizeup recommend houses.csv --target price
    """
