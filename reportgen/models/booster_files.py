"""Load the files of XGBoost, LightGBM and CatBoost, which hold no code.

Each library is given the file's bytes and never its path, so it can open nothing else.
"""

import re
import struct
from dataclasses import replace
from typing import Any

from reportgen.errors import InputError
from reportgen.inputs.files import readable
from reportgen.models.adapters.boosters import NotAClassifierError
from reportgen.models.adapters.libraries import bare_booster_adapter
from reportgen.models.adapters.lightgbm_text import header_of, safe_to_load
from reportgen.models.adapters.xgboost_document import checked_version, is_document
from reportgen.models.failures import ModelError, their_code
from reportgen.models.fitted_model import FittedModel, LoadRequest
from reportgen.models.reading import reading
from reportgen.stats.sample import ScoreKind

_CATBOOST_START = b"CBM1"
_CATBOOST_TABLES = b"static_provider_v1"  # says that the trees are followed by tables of the categories' statistics


def booster_model(booster: Any, stated_kind: ScoreKind | None, subject: str) -> FittedModel:
    """Return a bare booster as a model, or refuse one that is no classifier in a sentence that `subject` begins."""
    try:
        with their_code():
            adapter = bare_booster_adapter(booster, stated_kind)
    except NotAClassifierError as error:
        raise InputError(f"{subject} {error}.") from None
    except ModelError as error:
        raise InputError(f"{subject} a booster that is untrained or damaged: {error}.") from None
    return FittedModel(adapter, file_libraries=frozenset({type(booster).__module__.partition(".")[0]}))


def load_xgboost(request: LoadRequest) -> FittedModel:
    """Return the model in a file that XGBoost saved as JSON or UBJSON."""
    content = _content(request)
    if not is_document(content):
        raise _other_kind(request, "XGBoost", "m.json")
    with reading(request.file, request.at):
        version = checked_version(content)
        import xgboost

        booster = xgboost.Booster(model_file=bytearray(content))
    return _from_file(booster, request, None if version == xgboost.__version__ else f"XGBoost {version}")


def load_lightgbm(request: LoadRequest) -> FittedModel:
    """Return the model in a text file that LightGBM saved."""
    content = _content(request).replace(b"\r\n", b"\n")
    if not re.match(rb"tree\nversion=v\d+\n", content):
        raise _other_kind(request, "LightGBM", "m.txt")
    with reading(request.file, request.at):
        text = safe_to_load(content.decode())
        import lightgbm

        booster = lightgbm.Booster(model_str=text)
        version = header_of(text).format_version
        is_current = version == header_of(booster.model_to_string(num_iteration=1)).format_version
    return _from_file(booster, request, None if is_current else f"a LightGBM of file format {version}")


def load_catboost(request: LoadRequest) -> FittedModel:
    """Return the model in a file of CatBoost's binary format."""
    content = _content(request)
    if not content.startswith(_CATBOOST_START):
        raise _other_kind(request, "CatBoost", "m.cbm")
    with reading(request.file, request.at):
        _check_catboost_length(content)
        import catboost

        booster = catboost.CatBoost().load_model(blob=content)
        release = re.search(r"tags/v(\d[\d.]*)", booster.get_metadata().get("catboost_version_info", ""))
    if release and release[1] != catboost.__version__:
        return _from_file(booster, request, f"CatBoost {release[1]}")
    return _from_file(booster, request, None)


def _check_catboost_length(content: bytes) -> None:
    """CatBoost reads a table that is cut short without complaint, and then predicts from whatever is in memory."""

    def number_at(start: int) -> int:
        return int(struct.unpack_from("<I", content, start)[0])

    def end_of_block(start: int) -> int:
        end = start + 4 + number_at(start)
        if end > len(content):
            raise ModelError("it is cut short")
        return end

    end_of_trees = end_of_block(len(_CATBOOST_START))
    if _CATBOOST_TABLES in content[:end_of_trees]:
        position = end_of_trees + 4
        for _ in range(number_at(end_of_trees)):
            position = end_of_block(position)


def _content(request: LoadRequest) -> bytes:
    with readable(request.file.name):
        return request.file.path.read_bytes()


def _other_kind(request: LoadRequest, library: str, example: str) -> InputError:
    return InputError(
        f"{request.at}: {request.file.name} is not a model in {library}'s format. Save one with "
        f'`save_model("{example}")`. If the file holds predictions, name it under `data`, and their column as `score`.'
    )


def _from_file(booster: Any, request: LoadRequest, saved_with: str | None) -> FittedModel:
    model = booster_model(booster, request.score_kind, f"{request.at}: {request.file.name} holds")
    return replace(model, file=request.file, saved_with=saved_with)
