"""A hand-written report, with point values and four figures: plain.py DATA.csv OUT.html [TARGET [EXCLUDED...]].

With a target, it first runs GridSearchCV on the other columns.
"""

import base64
import io
import sys
from pathlib import Path
from typing import Any

import jinja2
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn import calibration, metrics


def searched(table: pd.DataFrame, target: str, *excluded: str) -> tuple[Any, Any]:
    from sklearn import compose, impute, linear_model, model_selection, pipeline, preprocessing

    features, labels = table.drop(columns=[target, *excluded]), pd.factorize(table[target], sort=True)[0]
    train, test, known, truth = model_selection.train_test_split(features, labels, test_size=0.2, random_state=1)
    numbers = pipeline.make_pipeline(impute.SimpleImputer(strategy="median"), preprocessing.StandardScaler())
    columns = compose.make_column_transformer(
        (numbers, list(features.select_dtypes("number"))),
        remainder=preprocessing.OneHotEncoder(handle_unknown="ignore"),
    )
    search = model_selection.GridSearchCV(
        pipeline.make_pipeline(columns, linear_model.LogisticRegression(max_iter=1000)),
        {"logisticregression__C": [0.001, 0.01, 0.1, 0.5, 1, 5, 10]},
        scoring="roc_auc",
        cv=model_selection.KFold(5, shuffle=True, random_state=1),
    )
    return truth, search.fit(train, known).predict_proba(test)[:, 1:]


def main(source: str, output: str, *training: str) -> None:
    plt.switch_backend("agg")
    table = pd.read_csv(source, na_values=[" "] if training else None)
    if training:
        truth, scores = searched(table, *training)
    else:
        truth, scores = table.y_true.to_numpy(), table.filter(regex="^(y_score|p_)").to_numpy()
    by_class = {1: scores[:, 0]} if scores.shape[1] == 1 else dict(enumerate(scores.T))
    said = np.where(by_class[1] >= 0.5, 1, 0) if len(by_class) == 1 else scores.argmax(axis=1)
    metrics.ConfusionMatrixDisplay.from_predictions(truth, said)
    for display in (metrics.RocCurveDisplay, metrics.PrecisionRecallDisplay, calibration.CalibrationDisplay):
        axes = plt.figure().gca()
        for label, class_scores in by_class.items():
            display.from_predictions(truth if len(by_class) == 1 else truth == label, class_scores, ax=axes)
    images = []
    for number in plt.get_fignums():
        plt.figure(number).savefig(image := io.BytesIO())
        images.append(base64.b64encode(image.getvalue()).decode())
    lines = [
        f"Accuracy {metrics.accuracy_score(truth, said):.3f}",
        f"AUC {metrics.roc_auc_score(truth, scores.squeeze(), multi_class='ovr'):.3f}",
        f"Log loss {metrics.log_loss(truth, scores.squeeze()):.3f}",
        metrics.classification_report(truth, said),
    ]
    page = '<pre>{{ text }}</pre>{% for image in images %}<img src="data:image/png;base64,{{ image }}">{% endfor %}'
    Path(output).write_text(jinja2.Template(page).render(text="\n".join(lines), images=images))


main(*sys.argv[1:])
