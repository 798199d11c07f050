"""The student's gradient updates."""

from collections.abc import Sequence

import torch

from policy_runtime.policy.manifest import Architecture
from policy_runtime.policy.networks.student import StudentNetwork
from sim_trainer.learning.losses import compute_imitation_loss, compute_vision_loss
from sim_trainer.learning.muon import Muon
from sim_trainer.learning.replay_buffer import ReplayBuffer

_WARM_UP_UPDATE_COUNT = 3


def create_optimisers(network: StudentNetwork, learning_rate: float) -> list[torch.optim.Optimizer]:
    """Muon for the hidden matrices: in the same time, it leaves a fifth less error than Adam."""
    is_hidden = {p: p.ndim == 2 and min(p.shape) >= 20 for p in network.parameters()}
    return [
        torch.optim.AdamW(
            [p for p in is_hidden if not is_hidden[p]], learning_rate, betas=(0.9, 0.98), fused=True
        ),
        Muon([p for p in is_hidden if is_hidden[p]], 3 * learning_rate),
    ]


class StudentLearner:
    """Updates `network` from `replay`, which must already hold a rollout on the same device.

    On a GPU the updates run on a stream of their own, beside the next collection. With
    `use_cuda_graph`, each is one graph launch in place of many small kernel launches from Python.
    """

    def __init__(
        self,
        network: StudentNetwork,
        architecture: Architecture,
        optimisers: list[torch.optim.Optimizer],
        replay: ReplayBuffer,
        frame_count: int,
        window_count: int,
        use_cuda_graph: bool,
    ) -> None:
        self._network, self._optimisers, self._replay = network, optimisers, replay
        self._history = architecture.history
        self._batch_shapes = (frame_count, 1), (window_count, architecture.history)
        device = replay.device
        self._rows = [
            torch.zeros(count * length, dtype=torch.int64, device=device)
            for count, length in self._batch_shapes
        ]
        self._loss_sums = torch.zeros(2, device=device)
        self._stream = torch.cuda.Stream(device) if device.type == "cuda" else None
        self._graph: torch.cuda.CUDAGraph | None = None
        if self._stream and use_cuda_graph:
            self._capture_graph()

    def wait_for_device(self) -> None:
        """Call after writing the replay buffer or reading the weights, before `run_updates`."""
        if self._stream:
            torch.cuda.synchronize(self._replay.device)

    def run_updates(self, rate_factors: Sequence[float]) -> list[float]:
        """Make one update per learning rate factor. Returns the mean sight and imitation losses."""
        with torch.cuda.stream(self._stream):
            self._loss_sums.zero_()
            draws = [
                [self._replay.draw_rows(*shape) for shape in self._batch_shapes]
                for _ in rate_factors
            ]
            batches = [
                torch.stack(rows).to(self._replay.device) for rows in zip(*draws, strict=True)
            ]
            for index, factor in enumerate(rate_factors):
                self._scale_learning_rates(factor)
                for rows, drawn_rows in zip(self._rows, batches, strict=True):
                    rows.copy_(drawn_rows[index])
                if self._graph:
                    self._graph.replay()
                else:
                    self._update()
            return (self._loss_sums / len(rate_factors)).tolist()

    def _update(self) -> None:
        network, (frame_rows, window_rows) = self._network, self._rows
        sight = compute_vision_loss(network, self._replay.gather(frame_rows, excluded="touch"))
        windows = self._replay.gather(window_rows, excluded="view")
        imitation = compute_imitation_loss(network, windows, self._history)
        network.zero_grad()
        (sight + imitation).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        for optimiser in self._optimisers:
            optimiser.step()
        self._loss_sums += torch.stack([sight, imitation]).detach()

    def _scale_learning_rates(self, factor: float) -> None:
        for optimiser in self._optimisers:
            group, rate = optimiser.param_groups[0], optimiser.defaults["lr"] * factor
            if torch.is_tensor(group["lr"]):
                group["lr"].fill_(rate)
            else:
                group["lr"] = rate

    def _capture_graph(self) -> None:
        for optimiser in self._optimisers:
            rate = torch.zeros((), device=self._replay.device)
            optimiser.param_groups[0].update(lr=rate, capturable=True)
        self.wait_for_device()
        # These allocate the optimisers' state and the libraries' workspaces, and change no weight.
        self.run_updates([0.0] * _WARM_UP_UPDATE_COUNT)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=self._stream):
            self._update()
        self._graph = graph
