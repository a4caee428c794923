"""Load an .onnx file."""

from reportgen.errors import InputError, missing_extra
from reportgen.models.failures import ModelError
from reportgen.models.fitted_model import FittedModel, LoadRequest
from reportgen.models.reading import reading


def load_onnx(request: LoadRequest) -> FittedModel:
    """Return the classifier in an .onnx file, with the files that hold its external data."""
    file, at = request.file, request.at
    try:
        import onnx
        import onnxruntime
    except ImportError:
        raise missing_extra("onnx", file.name, "onnx", "onnxruntime") from None
    from google.protobuf.message import DecodeError

    from reportgen.models.adapters.onnx import OnnxAdapter
    from reportgen.models.adapters.onnx_external_data import embed_external_data

    with reading(file, at):
        try:
            model = onnx.load_from_string(file.path.read_bytes())
        except DecodeError:
            model = None
    if model is None or not model.HasField("graph"):
        raise InputError(
            f"{at}: {file.name} is not an ONNX model. It is damaged or cut short, or another kind of file under this "
            "suffix. Export it again."
        )
    data_files = embed_external_data(model, file, at)

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    with reading(file, at):
        session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    try:
        adapter = OnnxAdapter.of(session, model, request.score_kind)
    except ModelError as error:
        raise InputError(f"{at}: {file.name} cannot be evaluated: {error}.") from None
    return FittedModel(adapter, file, file_libraries=frozenset({"onnxruntime"}), further_files=data_files)
