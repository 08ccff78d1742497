from exactfair.numbers import Value
from exactfair.reports import values


def logarithms(numbers):
    return Value.log_sum(dict.fromkeys(numbers, 1))


def test_a_long_closed_form_is_left_out():
    assert values.value_json(logarithms(range(2, 20_000)))["exact"] is None
    assert "too long" in values.value_lines("a", logarithms(range(2, 20_000)))


def test_past_the_limit_only_a_decimal_is_still_written_exactly(monkeypatch):
    monkeypatch.setattr(values, "MAX_WRITTEN_LOGARITHMS", 2)
    assert values.value_json(logarithms([3, 5, 7]))["exact"] is None
    assert values.value_json(logarithms([3, 5]) - logarithms([15]))["exact"] == "0"
