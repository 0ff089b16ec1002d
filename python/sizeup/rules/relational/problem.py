"""A learning problem: background facts, and positive and negative examples of a target."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from math import prod
from typing import Self

import numpy as np

from sizeup.data.notes import Note
from sizeup.rules.relational.argument_roles import ArgumentRole, infer_argument_roles
from sizeup.rules.relational.clauses import Body, Clause
from sizeup.rules.relational.facts import (
    Facts,
    FactsLike,
    RelationLike,
    normalise_rows,
    resolve_facts,
)
from sizeup.utils.arrays import BoolArray, IntArray
from sizeup.utils.errors import InputError, build_unknown_name_error
from sizeup.utils.formatting import format_count, quote
from sizeup.utils.validation import check_number, to_list

_MAX_GENERATED_NEGATIVES = 20_000
_MAX_SYMMETRY_NEGATIVES = 500


@dataclass(frozen=True, eq=False)
class Problem:
    """The input that FOIL and Progol share."""

    facts: Facts
    target: str
    examples: IntArray
    is_positive: BoolArray
    head_roles: list[ArgumentRole]
    body_roles: Mapping[str, list[ArgumentRole]]
    """The argument roles of each predicate that a body may use."""
    deadline: float
    notes: list[Note] = field(default_factory=list)

    @classmethod
    def from_facts(
        cls,
        source: FactsLike,
        target: str,
        negatives: RelationLike | None,
        drop: str | Iterable[str],
        time_limit: float,
    ) -> Self:
        """Validate and encode the arguments of `foil`."""
        check_number("time_limit", time_limit, 0)
        deadline = time.monotonic() + time_limit
        facts = resolve_facts(source)
        if target not in facts.relations:
            target = str(target).partition("/")[0]  # It may have the form name/arity.
        dropped_names = to_list(drop)
        for name in (target, *dropped_names):
            if name not in facts.relations:
                raise build_unknown_name_error("predicate", name, facts.relations)
        if negatives is not None:  # Encode again, because they may contain new constants.
            decoded = {name: facts.decode(rows) for name, rows in facts.relations.items()}
            facts = Facts(decoded, {target: normalise_rows(negatives)}, facts.modes)

        positives = facts.relations[target]
        denied = facts.denied.get(target)
        if denied is not None and denied.shape[1] != positives.shape[1]:
            raise InputError(
                f"The negatives of {quote(target)} have {denied.shape[1]} arguments, "
                f"but its facts have {positives.shape[1]}."
            )
        relations = {
            name: rows for name, rows in facts.relations.items() if name not in dropped_names
        }
        relations[target] = positives if denied is None else np.vstack([positives, denied])
        roles, domain_codes = infer_argument_roles(facts, relations, target)
        head_roles = roles.pop(target)
        notes = []
        if denied is None:
            domains = [domain_codes[role.domain] for role in head_roles]
            denied, note = _generate_negatives(positives, domains, target)
            notes.append(note)
        if not roles:
            raise InputError(f"There are no facts but those of {quote(target)} to learn from.")
        examples = np.vstack([positives, denied])
        is_positive = np.arange(len(examples)) < len(positives)
        return cls(facts, target, examples, is_positive, head_roles, roles, deadline, notes)

    @property
    def arity(self) -> int:
        return len(self.head_roles)

    @property
    def is_timed_out(self) -> bool:
        return time.monotonic() > self.deadline

    def build_clause(self, body: Body) -> Clause:
        return Clause(self.target, self.arity, body)


def _generate_negatives(
    positives: IntArray, domains: list[IntArray], target: str
) -> tuple[IntArray, Note]:
    """Apply the closed-world assumption: use all other tuples over `domains`, or a sample."""
    tuple_count = prod(map(len, domains))
    if tuple_count <= _MAX_GENERATED_NEGATIVES + len(positives):
        tuples = np.stack(np.meshgrid(*domains, indexing="ij"), -1).reshape(-1, len(domains))
    else:
        tuples = _sample_tuples(positives, domains)
    positive_tuples = set(map(tuple, positives.tolist()))
    negatives = tuples[[tuple(row) not in positive_tuples for row in tuples.tolist()]]
    if not len(negatives):
        raise InputError(f"Every tuple is listed for {quote(target)}: it needs negative examples.")
    negative_count = format_count(len(negatives), "unlisted tuple")
    message = f"No negatives are given, so the search uses {negative_count}"
    if len(tuples) != tuple_count:
        message += f", sampled from {tuple_count - len(positives):,}"
    return negatives, Note("negatives", f"{message}.")


def _sample_tuples(positives: IntArray, domains: list[IntArray]) -> IntArray:
    """Sample distinct tuples.

    Half are near misses, which differ from a positive in one argument and are rare in a uniform
    sample.
    """
    rng = np.random.default_rng(0)
    arity = len(domains)
    tuples = np.column_stack([rng.choice(domain, _MAX_GENERATED_NEGATIVES) for domain in domains])
    templates = rng.choice(positives, _MAX_GENERATED_NEGATIVES // 2)
    is_copied = rng.integers(arity, size=(len(templates), 1)) != np.arange(arity)
    tuples[: len(templates)][is_copied] = templates[is_copied]
    if arity == 2 and np.array_equal(domains[0], domains[1]):
        pairs = templates[:_MAX_SYMMETRY_NEGATIVES]
        reversed_pairs = pairs[:, ::-1]
        reflexive_pairs = pairs[:, [0, 0]]
        tuples = np.vstack([tuples, reversed_pairs, reflexive_pairs])
    return np.unique(tuples, axis=0)
