"""Damaged files, and columns of the wrong shape, get our own error."""

import csv
import io
import lzma
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
import skops.io
from sklearn.dummy import DummyClassifier

from reportgen import InputError
from reportgen.inputs.files import File, open_source
from reportgen.inputs.table import Table
from reportgen.spec.data import ReadSpec
from tests.support import FOUR_ROWS, ROOT, metrics, refusal, scored, write


def zipped(method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        archive.writestr("d.csv", FOUR_ROWS)
    return bytearray(buffer.getvalue())


def refused_flips(name):
    """Flip a bit of each byte in turn and use every cell. Returns how many of these files were refused."""
    path, refused = Path(name), 0
    sound = path.read_bytes()
    for place in range(len(sound)):
        damaged = bytearray(sound)
        damaged[place] ^= 1 << place % 7
        path.write_bytes(damaged)
        try:
            source = open_source(File(path, name), ReadSpec(), ["y", "s"])
            table = Table.load([source], dict.fromkeys(source.header, "label"), [])
            for column in table.sheets[0].columns:
                table.labels(column, 100)
        except InputError:
            refused += 1
    return refused


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_flipped_bit_in_a_zip(method):
    write("d.zip", bytes(zipped(method)))
    assert refused_flips("d.zip") > 50


@pytest.mark.parametrize("suffix", ["gz", "bz2", "zst", "lz4", "xz"])
def test_a_flipped_bit_in_a_compressed_file(suffix):
    with pa.output_stream(f"d.csv.{suffix}") as stream:
        stream.write(lzma.compress(FOUR_ROWS.encode()) if suffix == "xz" else FOUR_ROWS.encode())
    assert refused_flips(f"d.csv.{suffix}") > 5


@pytest.mark.parametrize(("offset", "value", "says"), [(8, 1, "is encrypted"), (10, 9, "Deflate64")])
def test_a_zip_that_needs_another_program(offset, value, says):
    content = zipped()
    content[content.index(b"PK\x01\x02") + offset] = value
    assert says in refusal(write("d.zip", bytes(content)))


def test_a_damaged_model_archive():
    table = scored(20)
    skops.io.dump(DummyClassifier().fit(table[["s"]], table.y), "m.skops", compression=zipfile.ZIP_DEFLATED)
    content = bytearray(Path("m.skops").read_bytes())
    start = content.index(b"schema.json") + len("schema.json")
    content[start : start + 10] = b"\xff" * 10
    assert "m.skops is not a skops file" in refusal(table, {"file": str(write("m.skops", bytes(content)))})


@pytest.mark.parametrize("name", ["d.feather", "d.parquet"])
def test_a_flipped_bit_does_not_crash_the_process(name):
    table = pa.table({"y": ["no", "yes", None], "g": pa.array(["a", "b", "a"]).dictionary_encode()})
    if name == "d.feather":
        pyarrow.feather.write_feather(table, name, compression="uncompressed")
    else:
        pq.write_table(table, name, compression="none")
    code = f"from tests.inputs.test_damage import refused_flips; print(refused_flips({str(Path(name).resolve())!r}))"
    child = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, timeout=240)
    assert child.returncode == 0, child.stderr
    assert int(child.stdout) > 100


def test_parquet_checksums_are_verified():
    pq.write_table(pa.table({"y": [0, 1], "s": [0.1, 0.7]}), "d.parquet", compression="none", write_page_checksum=True)
    content = Path("d.parquet").read_bytes().replace(np.float64(0.7).tobytes(), np.float64(0.6).tobytes(), 1)
    assert "damaged" in refusal(write("d.parquet", content))


COMPOUND = {
    "list": pa.array([[row] for row in range(60)]),
    "struct": pa.array([{"a": row} for row in range(60)]),
    "tensor": pa.FixedShapeTensorArray.from_numpy_ndarray(np.ones((60, 2))),
}
USES = {
    "feature": {"model": {"estimator": "GaussianNB"}},
    "group": {"group": "x"},
    "id": {"id": "x", "model": {"score": "s", "data": "d.parquet"}},
    "time": {"split": {"test": 0.5, "order_by": "x"}},
    "slice": {"slices": ["x"]},
    "weight": {"weight": "x"},
}


def with_column(column):
    pq.write_table(pa.table({"y": np.arange(60) % 2, "s": np.linspace(0, 1, 60), "x": column}), "d.parquet")
    return "d.parquet"


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("kind", COMPOUND)
def test_a_column_with_several_values_in_a_cell(kind, use):
    assert "d.parquet, column 'x'" in refusal(with_column(COMPOUND[kind]), **USES[use])


@pytest.mark.parametrize("use", ["feature", "group", "id", "time"])
def test_a_column_of_raw_bytes(use):
    assert "not UTF-8" in refusal(with_column([b"\xff%d" % row for row in range(60)]), **USES[use])


@pytest.mark.parametrize("cell", [[1, 2], [1, "a"], {"a": 1}])
def test_a_fitted_models_feature_with_several_values_in_a_cell(cell):
    table = scored(60).assign(x=[cell] * 60)
    model = DummyClassifier().fit(table[["s", "x"]], table.y)
    assert "column 'x': expected one value in each cell" in refusal(table, {"estimator": model})


def test_long_cells_are_read_under_the_hosts_own_limit():
    long = "x" * 300_000
    assert metrics(write("d.csv", f'y,s,note\n1,.9,"{long}"\n0,.6,\n1,.4,\n0,.1,\n'))["roc_auc"] == 0.75
    assert "line 3" in refusal(write("d.csv", f"y,s,note\n1,.9,{long}\n0,high,\n"))
    assert csv.field_size_limit() == 131_072
