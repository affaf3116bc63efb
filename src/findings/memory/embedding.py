"""Sentence embeddings, computed on this machine by an ONNX model. It needs the extra `semantic`."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import EntryNotFoundError
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from findings.model.errors import FindingsError
from findings.model.ids import digest
from findings.text.printable import one_line

Vectors = NDArray[np.float32]

_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model_quint8_avx2.onnx", "onnx/model.onnx", "model.onnx")
"""The quantised files are preferred, because they are a quarter of the size."""
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_MOST_TOKENS = 128
_HINT = "Set `recall.model` to a hub name or a folder with tokenizer.json and onnx/model.onnx."


class Embedder:
    def __init__(self, tokenizer: Path, weights: Path) -> None:
        self.name = digest(weights.resolve(), weights.stat().st_size, weights.stat().st_mtime_ns)
        """Differs between models, and between versions of one."""
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            settings = Tokenizer.from_file(tokenizer)
            settings.padding, settings.truncation = None, Truncation(max_length=_MOST_TOKENS)
            self._tokenizer = settings.compile()
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            self._inputs = [each.name for each in self._session.get_inputs()]
            self.embed(["probe"])
        except Exception as error:  # Neither library has a base class for its errors.
            cause = one_line(str(error), 200)
            raise FindingsError(f"{weights} is not a usable embedding model: {cause}", _HINT) from None

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row of unit length for each text.

        The texts run one by one. A quantised model scales by its whole batch, so in a batch a vector would
        depend on the other texts.
        """
        vectors = np.stack([self._embed(text) for text in texts])
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)

    def _embed(self, text: str) -> Vectors:
        tokens = np.array([self._tokenizer.encode(text).ids], np.int64)
        feed = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        [output] = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
        return np.asarray(output.mean(axis=0) if output.ndim == 2 else output, np.float32)


@lru_cache(maxsize=1)
def load(model: str, root: Path) -> Embedder:
    """Loads the model from a folder, or else from the hub. Files that were downloaded before are reused."""
    folder = root / Path(model).expanduser()
    if folder.is_dir():
        weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
        if weights is None or not (folder / _TOKENIZER).is_file():
            raise FindingsError(f"The folder {folder} holds no ONNX model with its tokenizer.", _HINT)
        return Embedder(folder / _TOKENIZER, weights)
    if not _HUB_NAME.fullmatch(model):
        raise FindingsError(f"The model {model} is neither a folder nor a name on the hub.", _HINT)
    weights = _from_hub(model, _WEIGHTS)
    return Embedder(_from_hub(model, [_TOKENIZER]), weights)


def _from_hub(model: str, names: Sequence[str]) -> Path:
    cause: BaseException | None = None
    try:
        for name in names:
            if isinstance(cached := try_to_load_from_cache(model, name), str):
                return Path(cached)
        for name in names:
            try:
                return Path(hf_hub_download(model, name))
            except EntryNotFoundError as error:
                cause = error.__cause__ or error
    except Exception as error:  # The client passes on the errors of whichever HTTP library it uses.
        cause = error
    raise FindingsError(f"The model {model} cannot be downloaded: {one_line(str(cause), 200)}", _HINT)
