import pytest

import sizeup
from sizeup.rules.relational import Facts, foil
from tests.support import run_command


def test_file_with_directives_comments_and_quoted_atoms_is_read(tmp_path):
    text = """:- dynamic parent/2.  % a directive
    :- modeb(*, parent(+person, -person)).
    /* a comment. */ parent('Ann O''Neil', bob). parent('Ann O''Neil', cy).
    parent(bob,
           di).  parent(cy, ed).  age(ed, -1.5e0).  likes(ed, [tea, "jam"]).
    grandparent('Ann O''Neil', di). pos(grandparent('Ann O''Neil', ed)).
    """
    path = tmp_path / "family.pl"
    path.write_text(text, "utf-16")
    facts = Facts.read(path)
    assert facts.decode(facts.relations["parent"])[0] == ("Ann O'Neil", "bob")
    assert facts.decode(facts.relations["age"]) == [("ed", -1.5)]
    assert facts.modes == ["parent(+person, -person)"]
    for method in ("foil", "progol"):
        result = run_command(
            "rules", path, "--method", method, "--target", "grandparent", "--drop", "age"
        )
        assert result.stdout.count("parent(") == 3
        assert "unlisted" in result.stderr
    negatives_path = tmp_path / "negatives.pl"
    negatives_path.write_text(":- grandparent(bob, di). neg(grandparent(cy, ed)).")
    result = run_command("rules", path, negatives_path, "-t", "grandparent/2")
    assert "0 of 2 negative" in result.stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p(a).\nq(X) :- p(X).", "Line 2.*is a rule"),
        ("p(a)\np(b).", "Line 1.*not one fact"),
        ("p(Ann).", "variable 'Ann'"),
        ("p(a). p(a, b).", "both 1 and 2 arguments"),
        ("p(a). p(b", "full stop"),
        ("p(" * 500 + "a" + ")" * 500 + ".", "too deeply"),
        ("q(a). q(b).", "no predicate 'p'"),
        ("p(a). q(a).", "needs negative examples"),
    ],
    ids=range(8),
)
def test_invalid_file_raises_with_its_cause(tmp_path, text, message):
    (tmp_path / "invalid.pl").write_text(text)
    with pytest.raises(sizeup.InputError, match=message):
        foil(tmp_path / "invalid.pl", "p")


def test_boolean_constant_is_distinct_from_the_number_one():
    child_counts = {f"p{index}": index % 10 for index in range(60)}
    facts = {
        "smokes": [(name, index % 3 == 0) for index, name in enumerate(child_counts)],
        "kids": list(child_counts.items()),
        "busy": [name for name, count in child_counts.items() if count > 5],
    }
    assert str(foil(facts, "busy")) == "busy(A) :- kids(A,B), B > 5.5."
