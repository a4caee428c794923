"""The record: which data, spec, code and versions gave the numbers. No row, absolute path or user name."""

import os
import platform
import subprocess
import sys
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path

from reportgen.core.cases import Study
from reportgen.errors import InputError, quoted
from reportgen.models.folds import fold_seed
from reportgen.models.resolved_spec import resolved_spec
from reportgen.models.splits import split_seed
from reportgen.results.provenance import GitState, Provenance
from reportgen.version import VERSION

_ALWAYS_USED = ("numpy", "pyarrow", "matplotlib", "jinja2")
_USED_WITH_MODELS = ("scikit-learn", "scipy", "pandas")
_PACKAGE_OF_MODULE = {"imblearn": "imbalanced-learn"}
# Untracked files do not count as changes: a report's own outputs would.
_GIT_STATUS = (
    "git",
    "-c",
    "core.fsmonitor=false",
    "--no-optional-locks",
    "status",
    "--porcelain=v2",
    "--branch",
    "-uno",
)


def record(study: Study, trains: bool, created: str, git: GitState | None) -> Provenance:
    """Return the record of a study."""
    spec = study.context.spec
    return {
        "created": created,
        "spec": resolved_spec(spec, trains),
        "inputs": study.inputs,
        "test_labels_sha256": study.test_labels_sha256,
        "rows_dropped": study.dropped,
        "class_counts": study.class_counts,
        "seeds": {"models": spec.seed, "split": split_seed(spec), "folds": fold_seed(spec)},
        "models": {model.name: model.prediction.record for model in study.models},
        "versions": _versions(study),
        "git": git,
    }


def build_time() -> str:
    """Return the time in UTC, which SOURCE_DATE_EPOCH can fix."""
    fixed = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        moment = datetime.fromtimestamp(int(fixed), UTC) if fixed else datetime.now(UTC)
    except (ValueError, OverflowError, OSError):
        raise InputError(f"SOURCE_DATE_EPOCH is {quoted(fixed)}. Set it to seconds since 1970, or unset it.") from None
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def git_state(folder: Path) -> GitState | None:
    """Return the folder's commit and whether tracked files have changes, or None outside a repository."""
    try:
        lines = subprocess.run(_GIT_STATUS, cwd=folder, capture_output=True, timeout=20, check=True).stdout.splitlines()
    except (OSError, subprocess.SubprocessError):
        return None
    commit = next((line.split()[-1].decode() for line in lines if line.startswith(b"# branch.oid")), None)
    if commit is None or not commit.isalnum():  # before the first commit, git says "(initial)"
        return None
    return {"commit": commit, "dirty": any(not line.startswith(b"#") for line in lines)}


def _versions(study: Study) -> dict[str, str]:
    modules = {module for model in study.models for module in model.prediction.libraries}
    is_split = len(study.class_counts) > 1
    packages = _ALWAYS_USED + _USED_WITH_MODELS if modules or is_split else _ALWAYS_USED
    versions = {"reportgen": VERSION, "python": platform.python_version()}
    versions |= {name: metadata.version(name) for name in packages}
    for module in sorted(modules - {"sklearn", "reportgen"}):
        if version := getattr(sys.modules.get(module), "__version__", None):
            versions[_PACKAGE_OF_MODULE.get(module, module)] = str(version)
    return versions
