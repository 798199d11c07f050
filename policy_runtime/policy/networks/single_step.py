"""The student as a recurrent step, which reuses the history rows of earlier steps."""

import numpy as np
import torch
from torch import Tensor, nn

from policy_runtime.policy.networks.student import StudentNetwork


class SingleStepNetwork(nn.Module):
    """Encodes the newest step only, and decodes it together with the stored history."""

    def __init__(self, network: StudentNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, inputs: dict[str, Tensor]) -> tuple[Tensor, ...]:
        """Take and return what a `StepFunction` does, as tensors."""
        new_row = self.network.encode_step(inputs, self.network.encode_vision(inputs))
        ages = inputs["age"][:, None] - self.network.step_lags[-1]
        # Rows with a negative age are from an earlier episode.
        earlier_rows = torch.where(ages[:, :-1, None] >= 0, inputs["rows"][:, 1:], 0)
        history = torch.cat([earlier_rows, new_row[:, None]], dim=1)
        output = self.network.decode_history(history, ages.clamp(min=0))
        sequences = output.action, output.pose_error, output.depth, output.seated_logit
        return history, *(sequence[:, -1] for sequence in sequences)

    @torch.inference_mode()
    def run_step(self, inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
        """Call `forward` with NumPy arrays. This is a `StepFunction`."""
        outputs = self({name: torch.from_numpy(array) for name, array in inputs.items()})
        return [output.numpy() for output in outputs]
