import numpy as np
import pandas as pd
import pytest

from reportgen import InputError, local
from reportgen.planning import Options, make_plan
from reportgen.spec.load import load_spec
from tests.support import first, results, scored

TABLE = scored(40).assign(key=[f"k{row}" for row in range(40)], part=["validation", "test"] * 20)


def case_of(table, **spec):
    table.to_csv("d.csv", index=False)
    loaded = load_spec({"data": "d.csv", "target": "y", "model": {"score": "s"}, **spec})
    return local.study(make_plan(loaded, Options())).models[0].test


def test_ids_and_further_columns_stay_aligned_through_dropping_and_splitting():
    table = TABLE.assign(s=TABLE.s.mask(TABLE.index < 7))
    case = case_of(table, id="key", missing="drop", split={"column": "part"})
    expected = table[7::2]
    assert case.rows.ids().to_pylist() == expected.key.tolist()
    assert case.rows.frame(["age", "region"]).to_dict("list") == expected[["age", "region"]].to_dict("list")
    assert case.output.scores.values == pytest.approx(expected.s.to_numpy())


def test_a_column_that_is_absent_is_named():
    rows = case_of(TABLE).rows
    assert rows.ids() is None
    with pytest.raises(InputError, match="Did you mean 'region'"):
        rows.frame(["regoin"])


def test_a_segment_has_its_conditions_and_its_rows():
    (by_both,) = case_of(TABLE, slices=[["region", "part"]]).slices
    for segment in by_both.segments:
        meets = np.all([TABLE[condition.column] == condition.value for condition in segment.conditions], axis=0)
        assert (segment.rows.tolist(), segment.size) == (np.flatnonzero(meets).tolist(), meets.sum())


def test_values_that_would_join_to_one_name_stay_apart():
    table = pd.concat([scored(5).assign(a="x & y", b="z"), scored(6).assign(a="x", b="y & z")])
    segments = first(results(table, slices=[["a", "b"]]))["slices"]["a & b"]
    assert {name: item["rows"] for name, item in segments.items()} == {"[x] & [y & z]": 6, "[x & y] & [z]": 5}
