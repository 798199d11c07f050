"""What the server knows about the loaded part, its grasp and its socket."""

from dataclasses import dataclass, replace

from server.services.continuation import ContinuationTracker


@dataclass(frozen=True)
class LoadedScene:
    """The part and the socket that a reset or an operator last loaded."""

    part_name: str
    seed: int | None
    """Of the simulated scene; None without a simulator."""
    reset_count: int = 0
    socket_depth: float = 0.0
    """In metres; 0 while unknown."""
    part_digest: str | None = None
    """The content digest of a simulated custom part."""


@dataclass(eq=False)
class Grasp:
    """One state of the hand. A new instance is made when the hand moves or the scene is reset."""

    is_closed: bool = True
    is_confirmed: bool = True
    """False for a hardware hand until the load step has detected three contacts."""
    trial_count: int = 0


class SceneState:
    """The model that the services share. It performs no I/O."""

    def __init__(self, scene: LoadedScene, is_loaded_by_reset: bool) -> None:
        self.continuation = ContinuationTracker()
        self._scene = scene
        self._grasp = Grasp()
        self._is_loaded_by_reset = is_loaded_by_reset
        self._loaded_socket_depth = 0.0
        """The depth that is known to apply to the held part; 0 while unknown."""
        self._max_trial_socket_depth = 0.0
        """The deepest socket of the trials with the current grasp."""

    @property
    def scene(self) -> LoadedScene:
        return self._scene

    @property
    def grasp(self) -> Grasp:
        return self._grasp

    def get_retraction_depth(self) -> float:
        """Return the greatest depth at which the held part may be seated, or 0 if it is unknown."""
        if not self._loaded_socket_depth:
            return 0.0
        return max(self._loaded_socket_depth, self._max_trial_socket_depth)

    def record_reset(
        self, part_name: str, part_digest: str | None, seed: int, socket_depth: float
    ) -> None:
        reset_count = self._scene.reset_count + 1
        self._scene = LoadedScene(part_name, seed, reset_count, socket_depth, part_digest)
        self._loaded_socket_depth = socket_depth if self._is_loaded_by_reset else 0.0
        self.reset_grasp_history()

    def record_load(self, part_name: str, socket_depth: float) -> None:
        """Record the part that the operator has loaded, and confirm the grasp."""
        self._grasp.is_confirmed = True
        self._scene = replace(
            self._scene,
            part_name=part_name,
            part_digest=self.get_part_digest(part_name),
            socket_depth=socket_depth,
        )
        self._loaded_socket_depth = socket_depth

    def get_part_digest(self, part_name: str) -> str | None:
        """Return the loaded part's digest if `part_name` is its name, and otherwise None."""
        return self._scene.part_digest if part_name == self._scene.part_name else None

    def replace_grasp(self, is_closed: bool) -> None:
        self._grasp = Grasp(is_closed, is_confirmed=self._is_loaded_by_reset)

    def invalidate_socket_depth(self) -> None:
        self._loaded_socket_depth = 0.0

    def reset_grasp_history(self) -> None:
        """Discard what earlier trials imply about the held part."""
        self.continuation.reset()
        self._max_trial_socket_depth = 0.0

    def record_trial_start(self, socket_depth: float, is_disturbed: bool) -> None:
        self._grasp.trial_count += 1
        self.continuation.record_start(is_disturbed)
        self._max_trial_socket_depth = max(self._max_trial_socket_depth, socket_depth)

    def restore_trial(
        self, trial_id: int, end_position: list[float] | None, socket_depth: float
    ) -> None:
        """Record a trial that used the current grasp before the server restarted."""
        self.continuation.record_end(trial_id, end_position)
        self._max_trial_socket_depth = socket_depth
