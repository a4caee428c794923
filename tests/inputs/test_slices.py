import numpy as np

from tests.support import first, refusal, results, scored


def sizes(table, *columns):
    (found,) = first(results(table, slices=[list(columns)], min_slice_rows=1))["slices"].values()
    return {value: evaluation["rows"] for value, evaluation in found.items()}


def test_bins_hold_what_their_names_say():
    table = scored()
    found = sizes(table, "age")
    assert len(found) == 5
    for index, (name, rows) in enumerate(found.items()):
        low, high = map(float, name.split(" to "))
        assert rows == table["age"].between(low, high, "both" if index == 4 else "left").sum()


def test_few_numbers_and_postcodes_are_not_binned():
    table = scored(60).assign(few=np.arange(60) % 3, code=[f"0{n % 20}0" for n in range(60)])
    assert sizes(table, "few") == {"0": 20, "1": 20, "2": 20}
    assert len(sizes(table, "code")) == 20


def test_blanks_case_and_intersections():
    table = scored(6).assign(a=["x", "X ", None, "", "z", "z"], b=[1, 1, 1, 2, 2, 2])
    assert sizes(table, "a", "b") == {"X & 1": 2, "z & 2": 2, "(blank) & 1": 1, "(blank) & 2": 1}


def test_too_many_values():
    assert "limit of 10,000" in refusal(scored(10_001).assign(id=lambda t: "u" + t.index.astype(str)), slices=["id"])
