"""`read.types`: a model gets each feature in the type that the spec states, from every format."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin

from tests.support import first, metrics, refusal, report, results, write


class Witness(ClassifierMixin, BaseEstimator):
    """Keeps the column that it is given."""

    def fit(self, features, labels):
        self.classes_, self.feature_names_in_ = np.array([0, 1]), np.array(["x"])
        return self

    def predict(self, features):
        Witness.seen = features["x"]
        return np.arange(len(features)) % 2


def csv(*cells):
    return write("d.csv", "y,x\n" + "".join(f"{row % 2},{cell}\n" for row, cell in enumerate(cells)))


def model():
    return {"estimator": Witness().fit(None, None)}


def given(data, kind, **read):
    report(data, model(), read={"types": {"X": kind}, **read})
    return Witness.seen


def cells(column):
    return [None if pd.isna(value) else value for value in column]


WRITERS = {
    "d.csv": lambda frame, name: frame.to_csv(name, index=False),
    "d.parquet": pd.DataFrame.to_parquet,
    "d.feather": pd.DataFrame.to_feather,
    "d.jsonl": lambda frame, name: frame.to_json(name, orient="records", lines=True, date_format="iso"),
    "d.xlsx": lambda frame, name: frame.to_excel(name, index=False),
}
DAYS = [pd.Timestamp("2024-03-31"), None, pd.Timestamp("2024-01-02"), pd.Timestamp("2023-12-01")]


@pytest.mark.parametrize("name", [*WRITERS, "DataFrame"])
@pytest.mark.parametrize(
    ("kind", "stored", "expected", "dtype"),
    [
        ("date", DAYS, DAYS, "datetime64"),
        ("date", ["31/03/2024", None, "02/01/2024", "01/12/2023"], DAYS, "datetime64"),
        ("text", ["01", None, "NA", "1.10"], ["01", None, "NA", "1.10"], "object"),
        ("text", [1, 2, 30, 1], ["1", "2", "30", "1"], "object"),
        ("number", ["01", None, "2.5", "10%"], [1, None, 2.5, 0.1], "float64"),
        ("category", ["01", None, "1", "01"], ["01", None, "1", "01"], "category"),
        ("category", [10, None, 2, 10], [10, None, 2, 10], "category"),
        ("category", [True, False, True, True], [True, False, True, True], "category"),
    ],
)
def test_a_saved_model_gets_the_stated_type(name, kind, stored, expected, dtype):
    frame = pd.DataFrame({"y": [0, 1, 0, 1], "x": stored})
    if name in WRITERS:
        WRITERS[name](frame, name)
    column = given(name if name in WRITERS else frame, kind)
    assert cells(column) == expected
    assert str(column.dtype).startswith(dtype)


def test_many_different_numbers_keep_their_spelling_as_text():
    versions = [f"1.{minor}" for minor in range(40)]
    assert cells(given(csv(*versions), "text")) == versions


def test_a_stored_category_keeps_its_order():
    sizes = pd.Categorical(["low", "high"], ["low", "medium", "high"], ordered=True)
    pd.DataFrame({"y": [0, 1], "x": sizes}).to_parquet("d.parquet")
    assert given("d.parquet", "category").dtype == sizes.dtype


def test_dates_that_read_two_ways_need_their_order():
    data = csv("01/02/2024", "03/04/2024")
    assert "date_order" in refusal(data, model(), read={"types": {"x": "date"}})
    assert given(data, "date", date_order="day_first").dt.month.tolist() == [2, 4]
    assert given(data, "date", date_order="month_first").dt.month.tolist() == [1, 3]


def test_dates_keep_a_shared_offset_and_several_become_utc():
    assert given(csv("2024-03-31T23:00+02:00", "2024-04-01T01:00+02:00"), "date").dt.hour.tolist() == [23, 1]
    assert given(csv("2024-03-31T23:00+01:00", "2024-04-01T01:00+02:00"), "date").dt.hour.tolist() == [22, 23]


@pytest.mark.parametrize(
    ("kind", "sound", "faulty"),
    [("number", "1", "many"), *(("date", "20240331", cell) for cell in ("2024-02-30", "today", "10:30", "1500"))],
)
def test_a_cell_of_another_type_is_refused_with_its_place(kind, sound, faulty):
    message = refusal(csv(sound, sound, faulty), model(), read={"types": {"x": kind}})
    assert "d.csv, line 4, column" in message
    assert faulty in message


def test_an_absent_column_and_an_unknown_type_are_refused():
    assert "d.csv has no column" in refusal(csv(1, 2), model(), read={"types": {"signup": "date"}})
    assert "category" in refusal(csv(1, 2), model(), read={"types": {"x": "integer"}})


@pytest.mark.parametrize("kind", ["text", "category"])
def test_a_trained_model_takes_stated_codes_for_categories(kind):
    codes = np.arange(400) % 20
    pd.DataFrame({"x": codes, "y": codes % 2}).to_csv("d.csv", index=False)
    trained = {"estimator": "LogisticRegression"}
    assert metrics("d.csv", trained)["accuracy"] < 0.8
    assert metrics("d.csv", trained, read={"types": {"x": kind}})["accuracy"] == 1


def test_catboost_is_told_how_to_get_its_codes_and_gets_them():
    from catboost import CatBoostClassifier

    frame = pd.DataFrame({"x": ["01", "02"] * 20, "y": [0, 1] * 20})
    frame.to_csv("d.csv", index=False)
    fitted = CatBoostClassifier(5, cat_features=["x"], verbose=0, allow_writing_files=False).fit(frame[["x"]], frame.y)
    assert "read: {types:" in refusal("d.csv", {"estimator": fitted})
    stated = results("d.csv", {"estimator": fitted}, read={"types": {"x": "text"}})
    assert first(stated)["test"]["metrics"]["accuracy"]["value"] == 1
