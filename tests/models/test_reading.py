"""What a file that cannot be loaded is told."""

import pickle
import zlib

import pytest
from sklearn.linear_model import LogisticRegression

from tests.support import featured, refusal, write

TABLE = featured(60)


def pickle_with_a_lost_module(protocol):
    """The module is looked for first, before scikit-learn can warn of the version."""
    content = pickle.dumps(LogisticRegression().fit(TABLE[["a"]], TABLE.y), protocol)
    return content.replace(b"linear_model._logistic", b"linear_model._vanished")


@pytest.mark.parametrize("protocol", [2, 4])
@pytest.mark.parametrize("pack", [bytes, zlib.compress])
def test_a_pickle_of_another_scikit_learn_is_told_which_to_use(protocol, pack, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr("sklearn.base.__version__", "1.3.2")
        write("m.joblib", pack(pickle_with_a_lost_module(protocol)))
    assert "pip install scikit-learn==1.3.2" in refusal(TABLE, {"file": "m.joblib"}, {"trust": True})


def test_an_installed_library_is_not_asked_for():
    write("m.pkl", pickle_with_a_lost_module(4))
    message = refusal(TABLE, {"file": "m.pkl"}, {"trust": True})
    assert "another version of sklearn" in message
    assert "pip install" not in message
