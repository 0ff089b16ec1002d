"""Resolves the names of presets, groups and measures to measures."""

from collections.abc import Callable, Iterable
from importlib import import_module

from sizeup.data.target import Task
from sizeup.measures.engine.registry import CATALOGUE, Measure
from sizeup.measures.engine.summaries import DEFAULT_SUMMARIES, SUMMARIES
from sizeup.measures.pymfe_names import PYMFE_NAMES
from sizeup.measures.study_names import STUDY_NAMES
from sizeup.utils.errors import InputError, build_unknown_name_error
from sizeup.utils.validation import to_list

# The import order sets the order of `CATALOGUE`, and so of the meta-model's input columns.
_GROUP_MODULES = (
    "general",
    "distribution",
    "pca",
    "complexity",
    "regression_complexity",
    "ho",
    "landmarks",
    "study_landmarks",
    "trees",
    "clusters",
    "statistics",
    "discriminant",
    "information",
    "itemset",
    "model",
    "separation",
    "concept",
    "structure",
)
for _module in _GROUP_MODULES:  # Importing a module declares its measures.
    import_module(f"sizeup.measures.groups.{_module}")

BUILT_IN_NAMES = frozenset(CATALOGUE)
_PYMFE_COUNTERPARTS = set(PYMFE_NAMES.values())
PRESETS: dict[str, Callable[[Measure], bool]] = {
    "default": lambda measure: measure.default,
    "study": lambda measure: measure.name in STUDY_NAMES,
    "pymfe": lambda measure: (measure.stem or measure.name) in _PYMFE_COUNTERPARTS,
    "all": lambda measure: True,
}
"""The membership predicate of each preset."""


def select_measures(
    measures: str | Iterable[str],
    task: Task | None = None,
    summaries: str | Iterable[str] = DEFAULT_SUMMARIES,
) -> list[Measure]:
    """Resolve the names of presets, groups and measures to measures.

    Parameters
    ----------
    measures : str or iterable of str
        Names of presets, groups, vectors or single measures.
    task : str, default=None
        With a supervised task, a preset or group excludes its members for the other task, unless
        none would remain. A measure that remains, or is requested by name, is then undefined. The
        preset "study" always has its full length.
    summaries : str or iterable of str, default=("mean", "sd")
        The summaries of vector measures: "mean", "sd", "quantiles" or "histogram".

    Returns
    -------
    selected_measures : list of Measure
        In the order requested, without duplicates.

    Raises
    ------
    InputError
        If `measures` or `summaries` is empty or contains an unknown name.
    """
    names = to_list(measures)
    summary_types = to_list(summaries)
    if not names:
        raise InputError("measures is empty: name at least one preset, group or measure.")
    if not summary_types:
        raise InputError(f"summaries is empty: name at least one of {', '.join(SUMMARIES)}.")
    for summary_type in summary_types:
        if summary_type not in SUMMARIES:
            raise build_unknown_name_error("summary", summary_type, SUMMARIES)
    selected_measures: dict[str, Measure] = {}
    for name in names:
        members = _find_members(name, summary_types)
        if task not in (None, "unsupervised") and name != "study":
            members = [measure for measure in members if task in measure.tasks] or members
        selected_measures.update((measure.name, measure) for measure in members)
    return list(selected_measures.values())


def select_applicable(names: list[str], task: str) -> list[Measure]:
    """Select the measures that are defined for `task`. For clustering, default adds `structure`."""
    if task == "clustering":
        task = "unsupervised"
        if "default" in names:
            names = [*names, "structure"]
    return [measure for measure in select_measures(names) if task in measure.tasks]


def _find_members(name: str, summary_types: list[str]) -> list[Measure]:
    """Return the measures that the name of a measure, preset, group or vector stands for."""
    if name in CATALOGUE:
        return [CATALOGUE[name]]

    def is_in_group_or_vector(measure: Measure) -> bool:
        return name in (measure.stem or measure.group, measure.group)

    is_member = PRESETS.get(name, is_in_group_or_vector)
    accepted_summaries = {"", *summary_types}  # A scalar measure's summary is empty.
    members = [
        measure
        for measure in CATALOGUE.values()
        if measure.summary in accepted_summaries and is_member(measure)
    ]
    if members:
        return members
    valid_names = list(PRESETS)
    valid_names += [measure.group for measure in CATALOGUE.values()]
    valid_names += [measure.stem or measure.name for measure in CATALOGUE.values()]
    raise build_unknown_name_error("preset, group or measure", name, valid_names)
