import numpy as np
import pandas as pd
import pytest

import sizeup
from tests.io.readers.support import read_source
from tests.support import get_feature_labels, get_feature_values, read_csv_text

DENSE = r"""% A comment, with 'quotes'
@RELATION 'odd one'
@attribute 'the size' REAL % a trailing comment
@attribute count integer [0, 10]
@attribute kind {'a, b', "it's", None,
    '50\%'}
@attribute when date "dd/MM/yyyy HH:mm"
@attribute y {yes,no}
@data
1.5, 3, 'a, b', "02/01/1970 12:00", yes
?, 4, "it's", "03/01/1970 00:00", no % another
-2e1, 0, None, ?, yes

7, 1, '50\%', "01/02/1970 00:00", no
8, 1, ?, "01/02/1970 00:00", no
"""
SPARSE = """@relation s
@attribute a numeric
@attribute b {red, 'dark blue'}
@attribute y {p, q}
@data
{0 2.5, 2 q}
{1 'dark blue'}
{}
{0 ?, 1 red, 2 q}, {3}
"""
KEEL = """@relation k
@attribute a real[0.1,9.0]
@attribute b integer [1, 3]
@attribute y{p,q}
@inputs a, b
@outputs y
@data
0.1, 1, p
9.0, <null>, q
4.0, 3, q
"""


def test_read_parses_dense_arff():
    table = read_csv_text(DENSE, target="y", types={"kind": "category"})
    np.testing.assert_array_equal(get_feature_values(table, "the size"), [1.5, np.nan, -20, 7, 8])
    np.testing.assert_array_equal(get_feature_values(table, "when"), [1.5, 2, np.nan, 31, 31])
    assert get_feature_labels(table, "kind") == ["a, b", "it's", "None", "50%", None]


def test_read_parses_sparse_arff():
    table = read_csv_text(SPARSE, target="y")
    np.testing.assert_array_equal(get_feature_values(table, "a"), [2.5, 0, 0, np.nan])
    assert get_feature_labels(table, "b") == ["red", "dark blue", "red", "red"]
    assert [table.classes[int(code)] for code in table.y] == list("qppq")
    assert "weights" in str(table.notes[0])


def test_read_parses_keel_format():
    np.testing.assert_array_equal(
        read_csv_text(KEEL, target="y").values, [[0.1, 1], [9, np.nan], [4, 3]]
    )


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        (KEEL + "1, 2", "Line 11 has 2 values for 3"),
        (KEEL + "1, 2, r", "Line 11 has 'r' for 'y'"),
        (KEEL + "one, 2, p", "Line 11 has 'one' for 'a'"),
        (SPARSE + "{0 1, 1", "Line 10 has no closing brace"),
        (SPARSE + "{7 1}", "Line 10 should pair"),
        (KEEL.partition("@data")[0], "truncated"),
        (KEEL.replace("integer", "relational"), "Line 3 has a type"),
    ],
)
def test_syntax_error_reports_line_number(text, expected_message):
    with pytest.raises(sizeup.InputError, match=expected_message):
        read_csv_text(text)


@pytest.mark.parametrize("text", [DENSE, SPARSE, KEEL], ids=["dense", "sparse", "keel"])
def test_mutated_file_is_read_or_raises_input_error(text):
    rng = np.random.default_rng(0)
    fragments = [*"{}'\",%?@\\\n \0-9é", "@data", "1e999", "date", "yyyy", "string", "", ""]
    error_count = 0
    for _ in range(400):
        mutated = text
        for _ in range(rng.integers(1, 4)):
            offset = rng.integers(len(mutated))
            suffix = mutated[offset + rng.choice([0, 1, 1, 5]) :]
            mutated = mutated[:offset] + fragments[rng.integers(len(fragments))] + suffix
        try:
            assert not np.isinf(read_csv_text(mutated, target=-1).values).any()
        except sizeup.InputError:
            error_count += 1
    assert 50 < error_count < 390


def test_nan_is_missing_in_numeric_attribute():
    table = read_csv_text("@relation r\n@attribute a real\n@data\n1.5\nNaN\n2\n")
    np.testing.assert_array_equal(get_feature_values(table, "a"), [1.5, np.nan, 2])


# Expected values follow Weka's tokenizer: commas and blanks separate, and "%" starts a comment.
@pytest.mark.parametrize(
    ("declaration", "rows", "expected"),
    [
        ("{p,q}", "1.5,p% first\n2.5,q", ["p", "q"]),
        ("{p,q}% it's two {", "1.5,p\n2.5,q", ["p", "q"]),
        ("{p,% first\n q}", "1.5,p\n2.5,q", ["p", "q"]),
        ("{'p,1',q}", "1.5\t'p,1'\n2.5\tq", ["p,1", "q"]),
        ("{'p{', 'q}%'}", "1.5,'p{'\n2.5 'q}%'", ["p{", "q}%"]),
        ("{p q, r}", "1.5,p\n2.5,,q", ["p", "q"]),
        ("{p,q} {0.5}", "1.5 p {2}\n2.5,q,{3}", ["p", "q"]),
        ("{'p 1',q}", "{0 1.5 1 'p 1'}\n{0 2.5,1 q} {2}", ["p 1", "q"]),
        (r"{'\101\u00e9','?'}", "1.5,Aé\n2.5,'?'", ["Aé", "?"]),
        ("{<null>,null}", "1.5,<null>\n2.5,null", ["<null>", "null"]),
        # Not valid for Weka, but other programs write these.
        ("{5%,10%-20%}", "1.5,5% % first\n2.5,10%-20%", ["5%", "10%-20%"]),
        ("{New York, O'Brien}", "1.5, New York\n2.5, O'Brien", ["New York", "O'Brien"]),
    ],
)
def test_read_file_tokenizes_arff(declaration, rows, expected):
    header = f"@relation r\n@attribute x numeric% unit\n@attribute c {declaration}\n@data% rows\n"
    frame = read_source(header + rows).frame
    assert frame.to_dict("list") == {"x": [1.5, 2.5], "c": expected}


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("dd MMMMM yyyy", "05 March 2021"),
        ("EEEEE, d MMM ''yy", "Friday, 5 Mar '21"),
        ("yyyy-MM-dd H 'o''clock'", "2021-03-05 0 o'clock"),
    ],
)
def test_read_file_parses_java_date_pattern(pattern, text):
    raw = read_source(f'@relation r\n@attribute day date "{pattern}"\n@data\n"{text}"')
    assert raw.frame["day"].tolist() == [pd.Timestamp("2021-03-05", tz="UTC")]


@pytest.mark.parametrize(
    ("roles", "target", "excluded"),
    [
        ("@inputs a, y\n@outputs b", "b", ()),
        ("@inputs a\n@outputs Y", "y", ("b",)),
        ("@output a", "a", ()),
        ("@inputs b,y", "a", ()),
        ("@inputs a\n@outputs b, y", "y", ("b",)),
        ("@inputs a, typo\n@outputs b", None, ()),
    ],
)
def test_read_file_returns_keel_roles(roles, target, excluded):
    raw = read_source(KEEL.replace("@inputs a, b\n@outputs y", roles))
    assert (raw.target, raw.excluded) == (target, excluded)


def test_read_file_keeps_large_arff_integers_as_text():
    codes = ["1234567890123456781", "1234567890123456782"]
    raw = read_source("@relation r\n@attribute code integer\n@data\n" + "\n".join(codes))
    assert raw.frame["code"].tolist() == codes
