"""Made-up tables for timing. Scores are distinct doubles, the hardest case for ranking."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import yaml

from benchmarks.simulated import Scenario


def predictions(rng: np.random.Generator, rows: int, classes: int = 2) -> pd.DataFrame:
    """Return labels, a calibrated model's scores and a region."""
    sample = Scenario(rows, 0.2, classes).draw(rng)
    assert sample.scores is not None
    if classes == 2:
        scores = {"y_score": sample.scores}
    else:
        scores = {f"p_{label}": column for label, column in enumerate(sample.scores)}
    return pd.DataFrame({"y_true": sample.actual, **scores, "region": categories(rng, rows, 4)})


def categories(rng: np.random.Generator, rows: int, count: int) -> Any:
    """Return a column of `count` equally likely categories."""
    return pd.Categorical.from_codes(rng.integers(0, count, rows), [f"kind{code}" for code in range(count)])


def customers(rng: np.random.Generator, rows: int, signal: float = 1.0) -> pd.DataFrame:
    """Four numbers and fifteen short categories, as in a churn table."""
    table = pd.DataFrame(rng.normal(size=(rows, 4)).round(4)).add_prefix("x")
    table = table.assign(**{f"c{index}": categories(rng, rows, 2 + index % 3) for index in range(15)})
    odds = np.exp(signal * (table.x0 - table.x1 / 2 + (table.c0 == "kind0")) - 1.5)
    return table.assign(y_true=(rng.random(rows) < odds / (1 + odds)).astype(int))


def write_csv(table: pd.DataFrame, path: Path) -> Path:
    """As pandas would, but several times faster."""
    with path.open("wb") as file:
        file.write(",".join(table).encode() + b"\n")
        options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
        pyarrow.csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), file, options)
    return path


def write_millions(rng: np.random.Generator, millions: int, path: Path) -> Path:
    """Parquet, a million rows at a time."""
    parts = (pa.Table.from_pandas(predictions(rng, 1_000_000)) for _ in range(millions))
    with pyarrow.parquet.ParquetWriter(path, pa.Schema.from_pandas(predictions(rng, 10))) as writer:
        for part in parts:
            writer.write_table(part)
    return path


def write_spec(data: Path, **keys: Any) -> Path:
    """Write a spec with these keys beside the data, and return its path."""
    spec = {"data": data.name, "target": "y_true", "model": None if "models" in keys else {"score": "y_score"}, **keys}
    data.with_name("spec.yaml").write_text(yaml.safe_dump(spec, sort_keys=False))
    return data.with_name("spec.yaml")
