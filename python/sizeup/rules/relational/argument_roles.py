"""Inference of the domain and the role of each argument of each relation."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from sizeup.rules.relational.facts import Facts
from sizeup.rules.relational.prolog import Term
from sizeup.utils.arrays import IntArray
from sizeup.utils.errors import InputError

_MAX_ARGUMENT_COUNT = 1000


@dataclass(frozen=True)
class ArgumentRole:
    """How a clause may use an argument. The three flags are not mutually exclusive."""

    domain: int
    """A variable joins only arguments of the same domain."""
    is_entity: bool
    """Whether other facts may describe its values."""
    is_numeric: bool
    """Whether it may be compared with a threshold."""
    is_categorical: bool
    """Whether its values repeat often enough to be constants in a clause."""


class _Argument(NamedTuple):
    predicate: str
    position: int
    distinct_codes: set[int]
    has_only_numbers: bool
    has_fractions: bool


def infer_argument_roles(
    facts: Facts, relations: Mapping[str, IntArray], target: str
) -> tuple[dict[str, list[ArgumentRole]], dict[int, IntArray]]:
    """Return the argument roles of each relation, and the codes in each domain of `target`."""
    arguments = _summarise_arguments(facts, relations)
    domains = _group_into_domains(arguments)
    target_domains = {
        domains[index] for index, argument in enumerate(arguments) if argument.predicate == target
    }
    subject_domains = target_domains | {
        domains[index] for index, argument in enumerate(arguments) if argument.position == 0
    }
    roles: dict[str, list[ArgumentRole]] = {name: [] for name in relations}
    for index, argument in enumerate(arguments):
        domain = domains[index]
        rows = relations[argument.predicate]
        role = _infer_role(facts, argument, rows, domain, domain in subject_domains)
        roles[argument.predicate].append(role)
    domain_codes = {
        domain: np.unique(
            [code for index in domains.subset(domain) for code in arguments[index].distinct_codes]
        )
        for domain in target_domains
    }
    return roles, domain_codes


def _summarise_arguments(facts: Facts, relations: Mapping[str, IntArray]) -> list[_Argument]:
    argument_count = sum(rows.shape[1] for rows in relations.values())
    if argument_count > _MAX_ARGUMENT_COUNT:
        raise InputError(
            f"The relations have {argument_count:,} arguments; "
            f"the limit is {_MAX_ARGUMENT_COUNT:,}."
        )
    arguments = []
    for predicate, rows in relations.items():
        for position, codes in enumerate(rows.T):
            numbers = facts.decode_numbers(codes)
            argument = _Argument(
                predicate,
                position,
                distinct_codes=set(codes.tolist()),
                has_only_numbers=not np.isnan(numbers).any(),
                has_fractions=bool((numbers % 1 > 0).any()),
            )
            arguments.append(argument)
    return arguments


def _group_into_domains(arguments: list[_Argument]) -> DisjointSet:
    """Merge two arguments without fractions if they share half of the smaller set of values."""
    domains = DisjointSet(range(len(arguments)))
    for (i, first), (j, second) in combinations(enumerate(arguments), 2):
        if first.has_fractions or second.has_fractions:
            continue
        shared_count = len(first.distinct_codes & second.distinct_codes)
        if 2 * shared_count >= min(len(first.distinct_codes), len(second.distinct_codes)):
            domains.merge(i, j)
    return domains


def _infer_role(
    facts: Facts, argument: _Argument, rows: IntArray, domain: int, is_subject_domain: bool
) -> ArgumentRole:
    """Infer a role. A subject domain is that of a target argument or of any first argument."""
    first_value = facts.constants[rows[0, argument.position]]
    is_opaque = argument.has_fractions or isinstance(first_value, Term)
    # Integers identify entities if facts describe them. A property such as an age can overlap with
    # identifiers by chance, and is recognised by having one value for each subject.
    is_property = argument.position > 0 and len(np.unique(rows[:, 0])) == len(rows)
    is_value = is_property or not is_subject_domain or argument.has_fractions
    distinct_count = len(argument.distinct_codes)
    return ArgumentRole(
        domain,
        is_entity=not is_opaque and (is_subject_domain or not argument.has_only_numbers),
        is_numeric=argument.has_only_numbers and is_value and distinct_count > 2,
        is_categorical=is_value and 3 * distinct_count <= len(rows) and not is_opaque,
    )
