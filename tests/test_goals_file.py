import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autotelic.errors import InputError
from autotelic.goals_file import read_goals


@pytest.mark.parametrize(
    "content",
    [
        b"x,y\n0.5,-0.25\n1,0\n",
        b"0.5,-0.25\n1,0",
        b"\xef\xbb\xbfx,y\r\n0.5,-0.25\r\n1,0\r\n,\r\n",
        b"x,y\r0.5,-0.25\r1,0\r",
        b"sep=;\nx;y\n0,5;-0,25\n1;0\n",
        b'"x","y"\n"0,5","-0,25"\n"1","0"\n',
        "X (m)\tY (m)\r\n0.5\t\N{MINUS SIGN}0.25\r\n1\t0\r\n".encode("utf-16"),
        "Übung 1,,\n\nname,y,x\né,-2.5E-01, .5\nb,0,+1\n".encode("cp1252"),
        "name,x,y\nÜber,0.5,\N{MINUS SIGN}0.25\nfar,1,0\n".encode(),
        b",x,y\n0,0.5,-0.25\n1,1,0\n",
        b"# x y\n0.5   -0.25\n1 0\n",
        b"x,y\nm,m\n0.5,-0.25\n1,0\n",
        b"across,up,\n0.5,-0.25,\n\n1,0,\n",
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    (tmp_path / "goals.csv").write_bytes(content)
    np.testing.assert_array_equal(read_goals(tmp_path / "goals.csv", "xy"), [[0.5, -0.25], [1, 0]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no line of 2 numbers"),
        (b"x,y\n", "no line of 2 numbers"),
        (b"x,y\n1,2\n3,\n", "line 3: there is no number in column 2"),
        (b"x,y\n1,oops\n1,2\n", "line 2: 'oops' is not"),
        (b"x,y\n#DIV/0!,#N/A\n1,2\n", "line 2: '#DIV/0!' is not"),
        (b"x,y\n50%,O.2\n1,2\n", "line 2: '50%' is not"),
        (b"y_pos,x_pos\n1,2\n", "'y_pos' out of place"),
        (b"id,x\n1,2\n", "'x' out of place"),
        (b"1,nan\n1,2\n", "line 1: 'nan' is not"),
        (b"x,y\n1,2\n0,5,0,25\n", "line 3: there are more cells"),
        (b"1,2,3\n4,5,6\n", "has 3 columns, and a goal has 2"),
        (b"x;y\n1,250;0.5\n", "the comma in '1,250' is ambiguous"),
        (b"name,x,y\na,1,2\nTotal,1,2\n", "line 3: 'Total' is no goal"),
        (b"PK\x03\x04rest", "save it as CSV"),
    ],
)
def test_faulty_files_are_explained(tmp_path, content, message):
    (tmp_path / "goals.csv").write_bytes(content)
    with pytest.raises(InputError, match=re.escape(message)):
        read_goals(tmp_path / "goals.csv", "xy")


def test_names_that_have_units_of_their_own(tmp_path):
    (tmp_path / "goals.csv").write_text("height,range (m)\n1,2\n")
    assert read_goals(tmp_path / "goals.csv", ["range (m)", "height (m)"]).tolist() == [[2, 1]]


@given(
    st.lists(st.tuples(*[st.floats(allow_nan=False, allow_infinity=False)] * 2), min_size=1),
    st.sampled_from(",;\t| "),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_goals_come_back_exactly(tmp_path_factory, goals, delimiter, encoding):
    path = tmp_path_factory.getbasetemp() / "goals.csv"
    lines = [("y", "x"), *goals]
    path.write_text("\r\n".join(delimiter.join(map(str, line)) for line in lines), encoding)
    assert read_goals(path, "xy").tolist() == [[x, y] for y, x in goals]
