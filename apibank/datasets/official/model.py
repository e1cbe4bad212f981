"""Getting the embedding model that the official world searches with."""

from pathlib import Path

from apibank.errors import InputError
from apibank.progress import Progress
from apibank.sandbox.embeddings import MODEL_FILES, find_model, load_model
from apibank.sandbox.execution import ApiError


def locate_model(given: str) -> str:
    """A folder as its absolute path, and a Hugging Face name as it is."""
    folder = Path(given).expanduser()
    if folder.is_dir() or folder.is_absolute() or given.startswith("."):
        if find_model(str(folder.resolve())) is None:
            raise InputError(f"{given} is not a folder that holds tokenizer.json and model.onnx (or onnx/model.onnx).")
        return str(folder.resolve())
    return given


def fetch_model(model: str, progress: Progress) -> str | None:
    """Downloads the model unless it is here, and tries it. Returns what is wrong, or None."""
    if find_model(model) is None and not Path(model).is_absolute():
        from huggingface_hub import hf_hub_download

        for done, name in enumerate(MODEL_FILES):
            progress("Getting the embedding model (90 MB)", done, len(MODEL_FILES))
            try:
                hf_hub_download(model, name)
            except Exception as error:  # The hub's errors have no common base class.
                return f"{model} could not be downloaded: {str(error).strip().partition(chr(10))[0]}"
        progress("Getting the embedding model (90 MB)", len(MODEL_FILES), len(MODEL_FILES))
    try:
        load_model(model)
    except ApiError as error:
        return str(error)
    return None
