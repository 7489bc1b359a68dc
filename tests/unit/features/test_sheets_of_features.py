"""A sheet of features, as a spreadsheet saves it."""

import pytest

from crossemo.corpora.matching import rows_by_item
from crossemo.errors import InputError
from crossemo.features.files import read_user_features


def read(tmp_path, text):
    (tmp_path / "a.csv").write_text(text, encoding="utf-8")
    return read_user_features([tmp_path / "a.csv"])


def test_decimal_commas_and_a_column_of_remarks(tmp_path):
    matrix = read(tmp_path, "item;x;remarks\na;1,250;checked\nb;-0,5;\n")
    assert (matrix.names, matrix.values.tolist()) == (["x"], [[1.25], [-0.5]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('item,x,y\na,"1,200",0.5\n', "row 2: x '1,200' may mean 1200 or a thousandth"),
        ("item;x;y\na;1.200;0,5\n", "row 2: x '1.200' may mean 1200 or a thousandth"),
        ("item,x,y\na,NA,0.5\n", "row 2: x 'NA' is not a number"),
    ],
)
def test_a_doubtful_number_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_an_item_is_found_with_its_accents_stored_apart(tmp_path):
    assert rows_by_item(tmp_path, ["b", "u\u0308"], ["ü", "b"], ["ü"], 0) == {"b": 0, "ü": 1}
