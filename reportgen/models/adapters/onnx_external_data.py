"""Read the weights that an ONNX model keeps in other files, which must lie in its own folder."""

import os
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Any

import onnx
from onnx.external_data_helper import ExternalDataInfo, uses_external_data

from reportgen.errors import InputError, quoted
from reportgen.inputs.files import File, is_absolute
from reportgen.models.failures import ModelError
from reportgen.models.reading import reading


def embed_external_data(model: onnx.ModelProto, file: File, at: str) -> tuple[File, ...]:
    """Move all external data into the model, so that ONNX Runtime opens no file, and return the files that held it."""
    data_files: dict[Path, File] = {}
    for tensor in filter(uses_external_data, _tensors(model)):
        with reading(file, at):
            extent = ExternalDataInfo(tensor)
        data_file = _data_file(extent.location, file, at)
        data_files.setdefault(data_file.path, data_file)
        with reading(data_file, at):
            tensor.raw_data = _read(data_file.path, extent)
        tensor.ClearField("data_location")
        tensor.ClearField("external_data")
    return tuple(data_files.values())


def _tensors(message: Any) -> Iterator[onnx.TensorProto]:
    """Yield every tensor at any depth. The walk that onnx offers misses some, such as sparse ones."""
    if isinstance(message, onnx.TensorProto):
        yield message
        return
    for field, value in message.ListFields():
        if field.message_type is not None:
            for part in [value] if hasattr(value, "ListFields") else value:
                yield from _tensors(part)


def _data_file(location: str, model_file: File, at: str) -> File:
    folder = model_file.path.parent.resolve()
    problem = f"{at}: {model_file.name} keeps weights in {quoted(location, 200)}"
    is_relative = "\0" not in location and not is_absolute(location)
    if not (is_relative and Path(os.path.realpath(folder / location)).is_relative_to(folder)):
        raise InputError(
            f"{problem}, which leads outside the model's folder. Save the model with its data beside it, as a file "
            "and not a link."
        )
    if not os.path.isfile(folder / location):  # noqa: PTH113 (Path's own raises for a name that is too long)
        raise InputError(f"{problem}, but the model's folder has no such file. Copy it there.")
    return File.watched(folder / location, (PurePath(model_file.name).parent / location).as_posix())


def _read(path: Path, extent: ExternalDataInfo) -> bytes:
    start, size = extent.offset or 0, path.stat().st_size
    end = start + extent.length if extent.length else max(start, size)
    if end > size:
        raise ModelError(f"it is cut short, with {size:,} bytes where the model needs {end:,}")
    with path.open("rb") as stream:
        stream.seek(start)
        return stream.read(end - start)
