"""`sizeup rules`."""

from typing import TYPE_CHECKING, Any, Unpack

import click

import sizeup
from sizeup.cli import inputs, options, output
from sizeup.cli.options import TABLE_OPTION_NAMES
from sizeup.utils.errors import InputError

if TYPE_CHECKING:
    from sizeup.rules import Rules

_CLAUSE_METHODS = ("foil", "progol")
_SEARCH_OPTION_NAMES = {"min_support", "min_confidence", "max_length", "bins", "cuts"}
_TREE_OPTION_NAMES = TABLE_OPTION_NAMES | _SEARCH_OPTION_NAMES
_LATTICE_OPTION_NAMES = _TREE_OPTION_NAMES | {"limit", "max_columns"}
_BASKET_OPTION_NAMES = {"baskets", "long", "taxonomy", "interest", "max_support"}
_CLAUSE_OPTION_NAMES = frozenset({"target", "drop", "min_confidence", "max_length", "time_limit"})
_OPTION_NAMES_BY_METHOD = {
    "tree": _TREE_OPTION_NAMES,
    "roughset": _LATTICE_OPTION_NAMES,
    "association": _LATTICE_OPTION_NAMES | _BASKET_OPTION_NAMES,
    "cascade": _LATTICE_OPTION_NAMES,
    "foil": _CLAUSE_OPTION_NAMES,
    "progol": _CLAUSE_OPTION_NAMES | {"limit", "modes"},
    "graph": (_TREE_OPTION_NAMES - {"task", "types", "drop"}) | {"limit"},
}


class _MethodOptions(options.TableOptions):
    """The options of all methods. `_OPTION_NAMES_BY_METHOD` lists those that each accepts."""

    min_support: float | None
    min_confidence: float | None
    max_length: int | None
    limit: int | None
    max_columns: int | None
    bins: int | None
    cuts: dict[str, list[str]]
    baskets: bool | None
    long: tuple[str, str] | None
    taxonomy: str | None
    max_support: float | None
    interest: float | None
    modes: tuple[str, ...]
    time_limit: float | None


def _parse_cuts(
    context: click.Context, option: click.Parameter, values: tuple[str, ...]
) -> dict[str, list[str]]:
    """Map column names to bin edges. A value without a column name gets the key ""."""
    bin_edges = {}
    for value in values:
        column, _, numbers = value.rpartition("=")
        bin_edges[column] = numbers.split(",")
    return bin_edges


@click.command(short_help="Find readable rules in tables, baskets, facts or molecules.")
@click.argument("files", nargs=-1, metavar="FILE...")
@click.option(
    "--method",
    type=click.Choice(list(_OPTION_NAMES_BY_METHOD)),
    help="[default: tree; association without a target; foil for a .pl file]",
)
@click.option(
    "--knowledge",
    is_flag=True,
    help="Find when each algorithm wins, in the knowledge base FILE or the shipped one.",
)
@options.table_options
@options.smiles
@click.option(
    "--top", default=15, type=click.IntRange(0), help="Rules to show; 0 shows all.  [default: 15]"
)
@click.option("--sort", metavar="METRIC", help="Such as support, confidence, lift, chi2 or phi.")
@click.option("--min-support", type=float, help="A fraction of the rows, or above 1 a count.")
@click.option("--min-confidence", type=float, help="The minimum accuracy of a rule.")
@click.option("--max-length", type=int, help="The maximum conditions, or items, per rule.")
@click.option("--limit", type=int, help="The search stops beyond this many candidates.")
@click.option(
    "--max-columns",
    type=int,
    help="Use only this many columns, the most informative.  [default: 50; for cascade 200]",
)
@click.option("--bins", type=int, help="Bins per numeric column.  [default: 3]")
@click.option(
    "--cuts",
    multiple=True,
    callback=_parse_cuts,
    metavar="[COLUMN=]A,B",
    help="Bin edges of the target, or of a column. Repeatable.",
)
@click.option(
    "--baskets/--table", default=None, help="What the lines of FILE are, if it is unclear."
)
@click.option("--long", nargs=2, metavar="BASKET ITEM", help="The columns, if a row is one item.")
@click.option("--taxonomy", metavar="FILE", help="With an item and its parent on each line.")
@click.option(
    "--max-support", type=float, help="Join adjacent bins up to this fraction of the rows."
)
@click.option("--interest", type=float, help="Drop rules within this factor of more general ones.")
@click.option("--mode", "modes", multiple=True, help="Such as 'parent(+p, -p)'. Repeatable.")
@click.option("--time-limit", type=float, metavar="SECONDS", help="For clauses.  [default: 60]")
@options.as_json
@options.report
def rules(
    files: tuple[str, ...],
    method: str | None,
    knowledge: bool,
    smiles: str | None,
    top: int,
    sort: str | None,
    as_json: bool,
    report_path: str | None,
    **method_options: Unpack[_MethodOptions],
) -> None:
    """Find a short list of rules in FILE.

    FILE is a table, or for associations a basket on each line. A numeric target is discretised
    into three equal-frequency bins, or at --cuts.

    For foil and progol it is one or more Prolog files of facts, and the target is a predicate. For
    graph it holds molecules, or a JSON list of node-link graphs.
    """
    from sizeup.rules.dispatch import truncate_rules

    if not (files or knowledge):
        raise InputError("FILE is required unless --knowledge is given.")
    user_options: dict[str, Any] = {
        name: value for name, value in method_options.items() if value not in (None, (), {})
    }
    if method is None:
        method = _select_default_method(files, has_target=knowledge or "target" in user_options)

    valid_names = {"task"} if knowledge else _OPTION_NAMES_BY_METHOD[method]
    mode_name = "--knowledge" if knowledge else method
    options.reject_options(user_options.keys() - valid_names, f"{mode_name} takes no {{flag}}.")
    if len(files) > 1 and (knowledge or method not in _CLAUSE_METHODS):
        raise InputError(f"Only foil and progol read more than one file; got {len(files)} files.")
    bin_edges = user_options.get("cuts", {})
    if "" in bin_edges:
        bin_edges[user_options.get("target", "")] = bin_edges.pop("")

    max_rule_count = top or None
    if knowledge:
        knowledge_base = inputs.open_knowledge_base(files[0] if files else inputs.SHIPPED)
        result = sizeup.winning_rules(knowledge_base, method=method, **user_options)
        max_rule_count = None
    elif method in _CLAUSE_METHODS:
        result = _find_clause_rules(files, method, user_options)
    else:
        result = _find_rules_in_file(files[0], method, smiles, user_options)
    output.print_result(truncate_rules(result, max_rule_count, sort), as_json, report_path)


def _select_default_method(files: tuple[str, ...], has_target: bool) -> str:
    if files and files[0].endswith(".pl"):
        return "foil"
    return "tree" if has_target else "association"


def _find_clause_rules(files: tuple[str, ...], method: str, user_options: dict[str, Any]) -> Rules:
    from sizeup.rules import relational

    if "target" not in user_options:
        raise InputError(f"{method} requires --target, the predicate to learn.")
    if "min_confidence" in user_options:
        user_options["noise"] = 1 - user_options.pop("min_confidence")
    if method == "foil":
        return relational.foil(files, **user_options).rules
    return relational.progol(files, **user_options).rules


def _find_rules_in_file(
    file: str, method: str, smiles: str | None, user_options: dict[str, Any]
) -> Rules:
    """Run a method that reads one file of graphs, rows or baskets."""
    table_options: Any = {
        name: user_options.pop(name) for name in user_options.keys() & TABLE_OPTION_NAMES
    }
    if method == "graph":
        from sizeup.rules.relational.graphs import find_rules_in_file

        return find_rules_in_file(file, smiles, table_options, top=None, **user_options)
    from sizeup.rules.transactions import read_taxonomy

    if "taxonomy" in user_options:
        user_options["taxonomy"] = read_taxonomy(user_options["taxonomy"])
    source, remaining_options = inputs.resolve_table_source(file, smiles, table_options)
    return sizeup.rules.find_rules(source, method, top=None, **remaining_options, **user_options)
