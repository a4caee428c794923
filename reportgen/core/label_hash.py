"""The hash by which two reports can tell that they were tested on the same rows."""

import hashlib
import json
from collections.abc import Iterable

import numpy as np

from reportgen.core.classes import Classes, meaning
from reportgen.core.rows import Truth
from reportgen.stats.sample import BLOCK


def hash_of_labels(classes: Classes, runs: Iterable[Truth]) -> str:
    """Return the SHA-256 of the labels of these runs of rows, in order and with their counts.

    It is the same under any spelling or order of the classes, and however the rows are cut into runs.
    """
    keys = [key if isinstance(key := meaning(label), str) else f"{key.normalize():f}" for label in classes.names]
    ranks = np.argsort(np.argsort(keys, kind="stable")).astype("u1" if len(keys) <= 256 else "<u2")
    labels, counts = hashlib.sha256(json.dumps(sorted(keys)).encode()), hashlib.sha256()
    for truth in runs:
        for start in range(0, len(truth.actual), BLOCK):
            labels.update(ranks.take(truth.actual[start : start + BLOCK]).data)
        if truth.units.count is not None:
            counts.update(truth.units.count.astype("<i8").data)
    return hashlib.sha256(labels.digest() + counts.digest()).hexdigest()
