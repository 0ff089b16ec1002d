import operator
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sizeup.rules.relational import Facts, clauses
from sizeup.rules.relational.clauses import Clause, Constant, Literal

COMPARISONS = {"=<": operator.le, ">": operator.gt, "==": operator.eq}
VALUES = st.integers(0, 3)
ARGUMENTS = st.integers(0, 4) | st.builds(Constant, st.integers(0, 4))
THRESHOLD_ARGUMENTS = st.tuples(st.integers(0, 1), st.builds(Constant, VALUES))
LITERALS = st.one_of(
    st.builds(Literal, st.just("p"), st.tuples(ARGUMENTS, ARGUMENTS), st.booleans()),
    st.builds(Literal, st.just("q"), st.tuples(ARGUMENTS, ARGUMENTS, ARGUMENTS), st.booleans()),
    st.builds(Literal, st.sampled_from(["=<", ">"]), THRESHOLD_ARGUMENTS),
    st.builds(Literal, st.just("=="), st.just((0, 1)), st.booleans()),
)


def substitute_arguments(arguments, substitution):
    return tuple(
        argument.value if isinstance(argument, Constant) else substitution[argument]
        for argument in arguments
    )


def find_extensions(name, arguments, relations, substitution):
    """Find the extensions of `substitution` that satisfy one literal without negation."""
    if name in COMPARISONS:
        is_true = COMPARISONS[name](*substitute_arguments(arguments, substitution))
        return [substitution] if is_true else []
    extensions = []
    for fact in relations[name]:
        pairs = zip(arguments, fact, strict=True)
        new_values = {argument: value for argument, value in pairs if isinstance(argument, int)}
        extension = new_values | substitution
        if fact == substitute_arguments(arguments, extension):
            extensions.append(extension)
    return extensions


def is_provable(body, relations, substitution):
    """Evaluate one literal at a time with backtracking, as Prolog does."""
    if not body:
        return True
    name, arguments, is_negated = body[0]
    extensions = find_extensions(name, arguments, relations, substitution)
    if is_negated:
        return not extensions and is_provable(body[1:], relations, substitution)
    return any(is_provable(body[1:], relations, extension) for extension in extensions)


@pytest.mark.parametrize("max_binding_count", [clauses.MAX_BINDING_COUNT, 300])
@given(
    p=st.sets(st.tuples(VALUES, VALUES), min_size=1),
    q=st.sets(st.tuples(VALUES, VALUES, VALUES), min_size=1),
    body=st.lists(LITERALS, min_size=1, max_size=4),
)
def test_coverage_matches_a_backtracking_evaluator(max_binding_count, p, q, body):
    relations = {"p": p, "q": q, "all": [(value,) for value in range(4)]}
    examples = list(product(range(4), repeat=2))
    expected = [is_provable(body, relations, dict(enumerate(example))) for example in examples]
    facts = Facts(relations)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(clauses, "MAX_BINDING_COUNT", max_binding_count)
        actual = Clause("t", 2, tuple(body)).covers(facts, facts.encode(examples))
    assert actual.tolist() == expected
