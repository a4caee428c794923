"""Load an .onnx file."""

from reportgen.errors import missing_extra
from reportgen.models.adapters.onnx import OnnxAdapter
from reportgen.models.fitted_model import FittedModel, LoadRequest
from reportgen.models.reading import reading


def load_onnx(request: LoadRequest) -> FittedModel:
    """Return the model in an .onnx file."""
    file, at = request.file, request.at
    try:
        import onnx  # noqa: F401
        import onnxruntime  # noqa: F401
    except ImportError:
        raise missing_extra("onnx", file.name, "onnx", "onnxruntime") from None
    with reading(file, at):
        adapter = OnnxAdapter.of(file.path.read_bytes())
    return FittedModel(adapter, file, file_libraries=frozenset({"onnxruntime"}))
