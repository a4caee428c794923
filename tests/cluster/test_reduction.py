import os
import socket
import sys
from pathlib import Path

import numpy as np
import pytest
from distributed import Client, LocalCluster, WorkerPlugin

from reportgen.cluster import reduction
from tests.support import featured, first, flat, refusal, report, results, scored, scored_classes, values


@pytest.fixture(scope="module")
def address():
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster.scheduler_address


def in_parts(table, count=4, suffix="parquet"):
    Path("parts").mkdir()
    for index, rows in enumerate(np.array_split(np.arange(len(table)), count)):
        getattr(table.iloc[rows], f"to_{suffix}")(f"parts/{index}.{suffix}", index=False)
    return "parts"


def numbers(found):
    model = first(found)
    return flat({key: model[key] for key in ("test", "slices")} | {"findings": found["findings"]})


@pytest.mark.parametrize(("suffix", "spec"), [("parquet", {}), ("csv", {"weight": "age"}), ("csv", {"count": "age"})])
def test_parts_give_the_local_results(address, suffix, spec):
    table = scored(3000).sort_values(["y", "region"])  # some parts hold one class, and one region
    table.loc[:20, "s"] = table.s.round(1)
    table.loc[[5, 900, 1800, 2000, 2500, 2999], "region"] = ["isle", "isle", "isle", "moor", "moor", "moor"]
    data, spec = in_parts(table, suffix=suffix), spec | {"slices": ["region", "age"]}
    local, spread = results(data, **spec), results(data, None, {"dask": address}, **spec)
    assert numbers(spread) == pytest.approx(numbers(local), abs=1e-9)
    for key in ("inputs", "test_labels_sha256", "class_counts"):
        assert spread["provenance"][key] == local["provenance"][key]


def test_many_classes(address):
    data, model = in_parts(scored_classes(list("abcd"), 2000)), {"scores": "p_{class}"}
    local, spread = (values(first(results(data, model, options))["test"]) for options in (None, {"dask": address}))
    assert spread == pytest.approx(local | {"roc_auc_ovo": None})


@pytest.mark.parametrize("crowd", [lambda s: s, lambda s: s * 1e-9, lambda s: 1 - (1 - s) * 1e-9])
def test_the_grids_error_stays_under_its_printed_bound(address, crowd, monkeypatch):
    monkeypatch.setattr(reduction, "SAMPLE_ROWS", 5000)
    data = in_parts(scored(300_000).assign(s=lambda table: crowd(table.s)))
    local, built = first(results(data))["test"], report(data, None, {"dask": address})
    spread, bound = first(built.results)["test"], built.results["provenance"]["models"]["model"]["ranking_error_bound"]
    assert 0 < bound <= 1e-5
    assert f"{bound:.1e}" in repr(built)
    assert spread["confusion"] == local["confusion"]
    for name, slack in (("roc_auc", bound), ("average_precision", bound), ("log_loss", 1e-10)):
        assert values(spread)[name] == pytest.approx(values(local)[name], abs=slack)


def test_fits_give_the_local_results(address):
    model = {"estimator": "RandomForestClassifier", "params": {"n_estimators": 5}, "grid": {"max_depth": [2, 4]}}
    assert first(results(featured(), model, {"dask": address})) == first(results(featured(), model))


def test_a_killed_worker_changes_nothing(address):
    class DiesOnce(WorkerPlugin):
        def __init__(self, mark):
            self.mark = mark

        def transition(self, key, start, finish, **details):
            if "tally" in str(key) and finish == "memory" and not self.mark.exists():
                self.mark.touch()
                os.kill(os.getpid(), 9)

    data, mark = in_parts(scored(4000), 8), Path("killed").resolve()
    with Client(address, set_as_default=False) as client:
        client.register_plugin(DiesOnce(mark), name="dies")
        spread = results(data, None, {"dask": address})
        client.unregister_worker_plugin("dies")
    assert mark.exists()
    assert numbers(spread) == pytest.approx(numbers(results(data)), abs=1e-9)


def test_a_bad_cell_is_named_by_its_part_and_line(address):
    table = scored(400)
    table.loc[350, "s"] = 7
    assert "parts/3.csv, line 52" in refusal(in_parts(table, suffix="csv"), None, {"dask": address})


def test_a_part_that_changes_between_the_passes_is_refused(address, monkeypatch):
    total = reduction._tally

    def change_then_total(*args):
        scored(50, seed=1).to_parquet("parts/1.parquet")
        return total(*args)

    monkeypatch.setattr(reduction, "_tally", change_then_total)
    assert "parts/1.parquet changed while it was being read" in refusal(in_parts(scored()), None, {"dask": address})


def test_what_needs_all_rows_is_refused_by_name():
    assert "rules out 'group'" in refusal(in_parts(scored()), None, {"dask": "local"}, group="region")


def test_an_unreachable_scheduler():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        options = {"dask": f"tcp://127.0.0.1:{unused.getsockname()[1]}"}
        assert "No Dask scheduler answers" in refusal(in_parts(scored()), None, options)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert 'pip install "dask[distributed]"' in refusal(in_parts(scored()), None, {"dask": "local"})
