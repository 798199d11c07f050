"""One whole policy step on one thread, against the paper's released architecture in eager PyTorch.

Both sides are timed from the same `Observation` to a NumPy action.
"""

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from benchmarks.report import Report, build_comparison_report
from benchmarks.session import BenchmarkSession
from benchmarks.timing import measure_median_durations_ms
from policy_runtime.policy.bundle import load_bundle
from policy_runtime.policy.networks.layers import create_mlp
from policy_runtime.policy.observation import Observation
from policy_runtime.policy.onnx_model import load_onnx_model
from policy_runtime.policy.runner import Policy
from sim_trainer.cell.simulator import CellSimulator
from sim_trainer.sensors.observation_renderer import ObservationRenderer

RELEASED_POINT_COUNT = 400
RELEASED_TACTILE_WIDTH_HEIGHT = (64, 32)


class ReleasedStudent(nn.Module):
    """A network with the layer sizes of the paper's released student, and random weights."""

    def __init__(self) -> None:
        super().__init__()
        self.tactile_cnn = nn.Sequential(
            *(nn.Conv2d(3, 32, 8, 2), nn.ReLU()),
            *(nn.Conv2d(32, 64, 4), nn.ReLU()),
            *(nn.Conv2d(64, 64, 3), nn.ReLU()),
        )
        self.pixel_grid = torch.cartesian_prod(torch.linspace(-1, 1, 8), torch.linspace(-1, 1, 24))
        self.tactile_token = nn.Linear(128, 32)
        self.point_nets = nn.ModuleList(
            create_mlp(3, 64, 256, activation=nn.GELU) for _ in range(2)
        )
        self.cloud_token = create_mlp(512, 64, 32, activation=nn.ReLU)
        self.pose_token = create_mlp(15, 64, 32, activation=nn.ReLU)
        self.position_encoding = torch.randn(3, 32)
        layer = nn.TransformerEncoderLayer(32, 2, 128, 0, "gelu", batch_first=True, norm_first=True)
        self.transformer = nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)
        self.head = create_mlp(96, 32, 256, 128, 64, 32, 6, activation=nn.ReLU)
        self._last_action = np.zeros(6, np.float32)
        self._rng = np.random.default_rng(0)

    def forward(self, tactile: Tensor, clouds: Tensor, pose: Tensor) -> Tensor:
        """Map (n, 3, 32, 64) images, (2, n, 400, 3) clouds and (n, 15) poses to (n, 6) actions."""
        keypoints = self.tactile_cnn(tactile).flatten(2).softmax(dim=2) @ self.pixel_grid
        cloud_features = [
            point_net(cloud).max(dim=1).values
            for point_net, cloud in zip(self.point_nets, clouds, strict=True)
        ]
        tokens = [
            self.tactile_token(keypoints.flatten(1)),
            self.cloud_token(torch.cat(cloud_features, dim=1)),
            self.pose_token(pose),
        ]
        encoded_tokens = self.transformer(torch.stack(tokens, dim=1) + self.position_encoding)
        return self.head(encoded_tokens.flatten(1)).tanh()

    def build_inputs(self, observation: Observation) -> list[Tensor]:
        """Convert a batch of one to the arguments of `forward`."""
        images = observation.touch[0].transpose(1, 2, 0).astype(np.float32) / 255 + 0.5
        tactile = cv2.resize(images, RELEASED_TACTILE_WIDTH_HEIGHT).transpose(2, 0, 1)[None]
        clouds = np.stack([observation.object_points, observation.socket_points])
        point_indices = self._rng.integers(clouds.shape[2], size=RELEASED_POINT_COUNT)
        base_from_ee = observation.base_from_ee[0]
        pose = np.hstack([base_from_ee[:3, 3], base_from_ee[:3, :2].ravel(), self._last_action])
        arrays = tactile, clouds[:, :, point_indices, :3], pose[None]
        return [torch.from_numpy(np.ascontiguousarray(array, np.float32)) for array in arrays]

    def step(self, observation: Observation) -> np.ndarray:
        self._last_action = self(*self.build_inputs(observation))[0].numpy()
        return self._last_action


def run_benchmark(session: BenchmarkSession) -> Report:
    """Also report the networks' times alone, and how far ONNX Runtime deviates from PyTorch."""
    torch.set_num_threads(1)
    bundle, onnx_model, cell = load_bundle(), load_onnx_model(), CellSimulator()
    renderer = ObservationRenderer(cell.world, bundle.manifest.architecture.points)
    onnx_policy, torch_policy, max_difference = Policy(onnx_model), Policy(bundle), 0.0
    for _ in range(session.select_size(full=40, tiny=2)):
        observation = renderer.observe()
        output = onnx_policy.step(observation)
        difference = np.abs(output.action - torch_policy.step(observation).action).max()
        max_difference = max(max_difference, float(difference))
        cell.send_twist(output.twist[0])
        cell.advance(0.1)

    released = ReleasedStudent().eval()
    released_inputs = released.build_inputs(observation)
    onnx_inputs = onnx_policy.last_inputs | {"rows": onnx_policy.history}
    with torch.inference_mode():
        step_ms, baseline_step_ms, network_ms, baseline_network_ms = measure_median_durations_ms(
            lambda: onnx_policy.step(observation),
            lambda: released.step(observation),
            lambda: onnx_model.run_step(onnx_inputs),
            lambda: released(*released_inputs),
            round_count=session.select_size(full=10, tiny=1),
            calls_per_round=session.select_size(full=50, tiny=1),
        )
    return build_comparison_report(
        step_ms,
        baseline_step_ms,
        "ms",
        baseline_source="a whole step of the paper's released architecture, in eager PyTorch",
        higher_is_better=False,
        network_only_ms={"ours": network_ms, "baseline": baseline_network_ms},
        largest_action_difference=max_difference,
    )
