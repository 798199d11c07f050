"""Loading and saving of a bundle: a directory with a manifest and safetensors weights."""

from dataclasses import dataclass
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load, save

from policy_runtime.errors import PegboardError
from policy_runtime.policy.library import (
    DEFAULT_POLICY,
    MANIFEST_FILENAME,
    WEIGHTS_FILENAME,
    check_digest,
    compute_digest,
    find_bundle,
    read_manifest,
    write_manifest,
)
from policy_runtime.policy.manifest import Manifest
from policy_runtime.policy.networks.single_step import SingleStepNetwork
from policy_runtime.policy.networks.student import StudentNetwork
from policy_runtime.policy.runner import StepFunction
from policy_runtime.utils.atomic_files import write_atomic
from policy_runtime.version import get_version


@dataclass(frozen=True, eq=False)
class Bundle:
    """A loaded policy on torch. It is a `PolicyModel` for a batch of any size."""

    name: str
    manifest: Manifest
    network: StudentNetwork
    digest: str
    """The SHA-256 of the weights file."""

    @property
    def run_step(self) -> StepFunction:
        return SingleStepNetwork(self.network).run_step

    @property
    def history_width(self) -> int:
        return self.network.history_width


def load_bundle(name_or_directory: str | Path = DEFAULT_POLICY) -> Bundle:
    """Load a shipped policy or a bundle directory, on the CPU and in evaluation mode."""
    directory = find_bundle(name_or_directory)
    manifest, weights_path = read_manifest(directory), directory / WEIGHTS_FILENAME
    weights = weights_path.read_bytes()
    digest = check_digest(weights_path, compute_digest(weights), manifest.weights_digest)
    network = StudentNetwork(manifest.architecture)
    try:
        network.load_state_dict(load(weights))
    except SafetensorError:
        raise PegboardError(
            f"The policy at {directory} is damaged: {WEIGHTS_FILENAME} is not a complete "
            "safetensors file."
        ) from None
    except RuntimeError:
        raise PegboardError(
            f"The policy at {directory} is damaged: the tensors in {WEIGHTS_FILENAME} do not "
            f"match the architecture in {MANIFEST_FILENAME}. Both files must come from the same "
            "run."
        ) from None
    return Bundle(directory.resolve().name, manifest, network.eval(), digest)


def save_bundle(directory: Path, manifest: Manifest, network: StudentNetwork) -> None:
    """Write the weights and the manifest, with the current version and digests.

    Scores are attributed to these weights unless `manifest.scores_digest` is already set.
    """
    weights = save(network.state_dict())
    digest = compute_digest(weights)
    provenance = {
        "version": get_version(),
        "weights_digest": digest,
        "scores_digest": (manifest.scores_digest or digest) if manifest.scores else None,
        "teacher_digest": None,
    }
    write_atomic(directory / WEIGHTS_FILENAME, weights)
    write_manifest(directory, manifest.model_copy(update=provenance))
