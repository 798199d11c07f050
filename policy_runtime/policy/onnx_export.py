"""Export of a bundle's network to ONNX by tracing, so that the network has one definition."""

import io
import warnings
from typing import Any

import numpy as np
import torch

from policy_runtime.perception.clouds import POINT_FEATURE_COUNT
from policy_runtime.perception.tactile import TACTILE_IMAGE_SIZE
from policy_runtime.policy.bundle import Bundle
from policy_runtime.policy.inputs import InputBuilder
from policy_runtime.policy.networks.single_step import SingleStepNetwork
from policy_runtime.policy.observation import Observation


def export_onnx(bundle: Bundle) -> bytes:
    """Return the serialised ONNX graph of one policy step, for a batch of one."""
    architecture = bundle.manifest.architecture
    points, position = np.zeros((1, architecture.points, POINT_FEATURE_COUNT)), np.zeros((1, 3))
    example_observation = Observation(
        object_points=points,
        object_centre=position,
        socket_points=points,
        socket_centre=position,
        touch=np.zeros((1, 3, TACTILE_IMAGE_SIZE // 2, TACTILE_IMAGE_SIZE), np.int8),
        base_from_ee=np.eye(4)[None],
        camera_position=position,
    )
    arrays = InputBuilder(1, bundle.manifest).build_inputs(example_observation)
    inputs = {name: torch.from_numpy(array) for name, array in arrays.items()}
    inputs["rows"] = torch.zeros(1, architecture.history, bundle.history_width)
    network: Any = SingleStepNetwork(bundle.network).eval()
    graph = io.BytesIO()
    # The tracing exporter is fast enough for start-up. It warns about shapes, which are fixed here.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(network, (inputs, {}), graph, input_names=list(inputs), dynamo=False)  # type: ignore[arg-type]
    return graph.getvalue()
