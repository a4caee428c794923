"""Findings that need only tallies are the same when no process holds the rows."""

import numpy as np
import pytest

from tests.cluster.test_reduction import address, in_parts  # noqa: F401
from tests.support import codes, results, scored

TABLE = scored(3000)


@pytest.mark.parametrize(
    ("columns", "model", "spec", "expected"),
    [
        ({"s": TABLE.y}, {"score": "s"}, {}, {"too_good", "scores_are_labels"}),
        ({"s": 1 - TABLE.s}, {"score": "s"}, {}, {"inverted_scores"}),
        ({"p": (TABLE.s < 0.4) * 1}, {"prediction": "p"}, {}, {"labels_look_swapped"}),
        ({"w": np.where(TABLE.index < 9, 100, 1)}, {"score": "s"}, {"weight": "w"}, {"concentrated_weights"}),
    ],
)
def test_a_cluster_finds_them(address, columns, model, spec, expected):  # noqa: F811
    assert expected <= codes(results(in_parts(TABLE.assign(**columns)), model, {"dask": address}, **spec))
