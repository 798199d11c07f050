"""A bundle's network on ONNX Runtime, for a live cell.

For a batch of one, eager torch spends most of its time between operations. Importing it also takes
seconds and half a gigabyte, so each graph is exported once and kept in the user's cache directory.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

import numpy as np
import onnxruntime
from platformdirs import user_cache_path

from policy_runtime.policy.library import (
    DEFAULT_POLICY,
    WEIGHTS_FILENAME,
    check_digest,
    compute_digest,
    find_bundle,
    read_manifest,
)
from policy_runtime.policy.manifest import Manifest
from policy_runtime.utils.atomic_files import write_atomic

_SOURCE_DIRECTORY = Path(__file__).parent


class OnnxPolicyModel:
    """A `PolicyModel` for a batch of one, on a single CPU thread. It does not import torch."""

    def __init__(self, name: str, manifest: Manifest, digest: str, graph: bytes) -> None:
        self.name, self.manifest, self.digest = name, manifest, digest
        self._graph = graph
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        # The graph omits any input that an encoder ignores.
        self._input_shapes = {node.name: node.shape for node in self._session.get_inputs()}
        self.history_width: int = self._input_shapes["rows"][-1]

    def __reduce__(self) -> tuple[type, tuple]:
        """An inference session cannot be pickled, so the receiving process creates its own."""
        return OnnxPolicyModel, (self.name, self.manifest, self.digest, self._graph)

    def run_step(self, inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
        return self._session.run(None, {name: inputs[name] for name in self._input_shapes})


def load_onnx_model(name_or_directory: str | Path = DEFAULT_POLICY) -> OnnxPolicyModel:
    """Load a shipped policy or a bundle directory. Torch is imported only on a cache miss."""
    directory = find_bundle(name_or_directory)
    manifest, weights_path = read_manifest(directory), directory / WEIGHTS_FILENAME
    digest = compute_digest(weights_path.read_bytes())
    check_digest(weights_path, digest, manifest.weights_digest)
    cache_path = _compute_cache_path(manifest, digest)
    if cache_path.is_file():
        return OnnxPolicyModel(directory.resolve().name, manifest, digest, cache_path.read_bytes())
    from policy_runtime.policy.bundle import load_bundle
    from policy_runtime.policy.onnx_export import export_onnx

    # A training run may have saved new weights meanwhile, so only `bundle` is used from here on.
    bundle = load_bundle(name_or_directory)
    graph = export_onnx(bundle)
    # A plug-in encoder's code may change under the same name, so its graph is not cached.
    if not bundle.manifest.architecture.encoder:
        # A failed write only causes another export.
        with suppress(OSError):
            write_atomic(_compute_cache_path(bundle.manifest, bundle.digest), graph)
    return OnnxPolicyModel(bundle.name, bundle.manifest, bundle.digest, graph)


def _compute_cache_path(manifest: Manifest, weights_digest: str) -> Path:
    """The key covers the weights, the architecture, and this package's code with `networks/`."""
    key = hashlib.sha256(f"{weights_digest}{manifest.architecture}".encode())
    for source_path in sorted(_SOURCE_DIRECTORY.rglob("*.py")):
        key.update(source_path.read_bytes())
    return user_cache_path("pegboard") / f"{key.hexdigest()[:32]}.onnx"
