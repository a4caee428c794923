import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen import wording


@pytest.mark.parametrize(
    ("share", "text"),
    [(0.806, "80.6%"), (1, "100%"), (0, "0%"), (0.9999, "99.99%"), (1 - 1 / 45e6, "99.999998%"), (2e-5, "0.002%")],
)
def test_percent(share, text):
    assert wording.percent(share) == text


@given(st.integers(2, 10**10))
def test_one_in_many_is_never_rounded_to_all_or_none(rows):
    assert 0 < float(wording.percent(1 / rows)[:-1]) <= float(wording.percent(1 - 1 / rows)[:-1]) < 100
    assert float(wording.decimal(1 - 1 / rows)) < 1


@pytest.mark.parametrize(("reach", "text"), [(0.2, "0.71"), (0.02, "0.712"), (0.0002, "0.7123")])
def test_digits_follow_the_interval(reach, text):
    assert wording.value_of({"value": 0.71234, "low": 0.71234 - reach, "high": 0.71234 + reach}, False) == text


@pytest.mark.parametrize(
    ("items", "text"),
    [("", ""), ("a", "a"), ("ab", "a and b"), ("abcde", "a, b, c, d and e"), ("abcdef", "a, b, c, d and 2 more")],
)
def test_joined(items, text):
    assert wording.joined(list(items)) == text


@pytest.mark.parametrize(
    ("as_percent", "value", "interval", "size"),
    [(True, "+1.2 points", "−0.4 to +2.8", "1.2 points"), (False, "+0.012", "−0.004 to +0.028", "0.012")],
)
def test_only_a_difference_of_percentages_is_in_points(as_percent, value, interval, size):
    difference = {"value": 0.012, "low": -0.004, "high": 0.028}
    assert wording.change_of(difference, as_percent) == value
    assert wording.change_range(difference, as_percent) == interval
    assert wording.amount(-0.012, as_percent) == size


def test_only_a_right_to_left_name_is_closed_with_a_mark():
    assert wording.closed("yes") == "yes"
    assert wording.closed("نعم") == "نعم\u200e"
