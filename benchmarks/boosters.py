"""A report on a saved booster against its own `predict` plus a report on the scores: python -m benchmarks.boosters.

Each is a whole process, so the booster's side also imports its library and reads the rows, as a user's script would.
"""

import contextlib
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from scipy.special import expit
from xgboost import XGBClassifier

from benchmarks.timing import REPORTGEN, head, row, seconds

ROWS = 1_000_000
TRAINING_ROWS = 10_000
TREES = 100
MOST_RATIO = 1.3

READ = "import pandas; features = pandas.read_parquet('features.parquet').drop(columns='y')"
PREDICT = {
    "m.ubj": "import xgboost; xgboost.Booster(model_file='m.ubj').inplace_predict(features)",
    "m.txt": "import lightgbm; lightgbm.Booster(model_file='m.txt').predict(features)",
    "m.cbm": "import catboost; catboost.CatBoostClassifier().load_model('m.cbm').predict_proba(features)",
}


def write_inputs() -> None:
    """Write rows of ten numbers and a category, scores for them, and a model of each library."""
    rng = np.random.default_rng(0)
    features = pd.DataFrame(rng.normal(size=(ROWS, 10))).add_prefix("x")
    features["plan"] = pd.Categorical(rng.choice(["basic", "plus", "team"], ROWS))
    chance = expit(features.x0 + features.x1 * features.x2 + (features.plan == "team"))
    labels = (rng.random(ROWS) < chance).astype(int)
    features.assign(y=labels).to_parquet("features.parquet")
    pd.DataFrame({"y": labels, "s": chance}).to_parquet("scores.parquet")

    training = features[:TRAINING_ROWS], labels[:TRAINING_ROWS]
    XGBClassifier(n_estimators=TREES, enable_categorical=True).fit(*training).save_model("m.ubj")
    LGBMClassifier(n_estimators=TREES, verbose=-1).fit(*training).booster_.save_model("m.txt")
    by_catboost = CatBoostClassifier(TREES, cat_features=["plan"], verbose=0, allow_writing_files=False)
    by_catboost.fit(*training).save_model("m.cbm")


def report_seconds(data: str, model: str) -> float:
    """Return the time of one report."""
    Path("spec.yaml").write_text(f"data: {data}\ntarget: y\nmodel: {model}\n")
    return seconds([REPORTGEN, "build", "spec.yaml"])


def main() -> None:
    """Print the times for each library's file."""
    write_inputs()
    head("file", "report on the model, s", "predict, s", "report on scores, s", f"ratio, at most {MOST_RATIO}")
    for name, predict in PREDICT.items():
        predicting = seconds([sys.executable, "-c", f"{READ}; {predict}"])
        on_scores = report_seconds("scores.parquet", "{score: s}")
        on_model = report_seconds("features.parquet", f"{{file: {name}}}")
        ratio = on_model / (predicting + on_scores)
        row(name, *(f"{value:.2f}" for value in (on_model, predicting, on_scores, ratio)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        main()
