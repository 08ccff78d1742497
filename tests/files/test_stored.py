import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactfair.errors import InputError
from exactfair.files.stored import Field, check_format, json_text, load_json

documents = st.recursive(
    st.none() | st.integers() | st.text(min_size=20),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
)


@given(documents)
def test_the_layout_keeps_the_data(data):
    assert json.loads(json_text(data)) == data


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"a": 0.5}', "0.5 is a float"),
        (b'{"a": NaN}', "NaN is a float"),
        (b'{"a": 1, "a": 2}', "'a' appears twice"),
        (b'{"a": \n}', "line 2, column 1: this is not JSON"),
        (b"\xff\xff\xff", "cannot read this JSON"),
        pytest.param(b"[" * 100_000, "nested too deeply", id="deep"),
        pytest.param(b"9" * 5000, "cannot read this JSON", id="long"),
    ],
)
def test_json_that_readers_could_disagree_on_is_refused(tmp_path, content, message):
    (tmp_path / "c.json").write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_json(tmp_path / "c.json")


@pytest.mark.parametrize("written", ["1/0", "0.5", "1e9", " 1", "1\n", "1/-2", "", 1, True])
def test_only_plain_fractions_are_numbers(written):
    with pytest.raises(InputError, match="expected"):
        Field(written).fraction()


def test_a_later_version_is_refused():
    with pytest.raises(InputError, match="reads version 1, not 2"):
        check_format(Field({"format": "f", "version": 2}), "f", 1)
