"""Resolution of a Segment Anything model's name to local files, which are downloaded if missing."""

from pathlib import Path

from policy_runtime.errors import PegboardError

DEFAULT_SAM_MODEL = "facebook/sam2.1-hiera-tiny"
_CHECKPOINT_SUFFIXES = (".pth", ".pt")
_MODEL_FILENAMES = ("config.json", "model.safetensors")


def resolve_model_path(model: str) -> Path:
    """Return the checkpoint file or model directory for `model`: a path, or a Hugging Face name."""
    path = Path(model).expanduser()
    if path.suffix in _CHECKPOINT_SUFFIXES:
        if not path.is_file():
            raise PegboardError(
                f"There is no checkpoint at {path}. Give --model the path of an official SAM "
                "checkpoint, such as sam_vit_b_01ec64.pth."
            )
        return path
    if path.exists() or path.is_absolute():
        if not all((path / name).is_file() for name in _MODEL_FILENAMES):
            raise PegboardError(
                f"{path} is not a model. Give --model a hub name, an official SAM .pth "
                f"checkpoint, or a directory with {' and '.join(_MODEL_FILENAMES)} from "
                f"https://huggingface.co/{DEFAULT_SAM_MODEL}."
            )
        return path
    return _fetch_hub_model(model)


def _fetch_hub_model(model: str) -> Path:
    # This import takes half a second, which would otherwise delay every `pegboard` command.
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.utils import httpx

    try:
        # The cache is checked first, so that start-up makes no network request.
        paths = [try_to_load_from_cache(model, name) for name in _MODEL_FILENAMES]
        if not all(isinstance(path, str) for path in paths):
            paths = [hf_hub_download(model, name) for name in _MODEL_FILENAMES]
    except (OSError, ValueError, httpx.HTTPError) as error:
        raise PegboardError(
            f"The model {model} is not on this computer and could not be downloaded "
            f"({type(error).__name__}). Check the name and the network, or download "
            f"{' and '.join(_MODEL_FILENAMES)} from https://huggingface.co/{model} on another "
            "computer, put them in one directory here, and pass that directory as --model."
        ) from error
    return Path(str(paths[0])).parent


def download_model(model: str) -> None:
    """Download `model` unless it is on disk. Progress bars appear in the terminal."""
    resolve_model_path(model)
