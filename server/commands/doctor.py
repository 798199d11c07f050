"""`pegboard doctor`: check a cell's devices, a physics engine and the compute device."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from policy_runtime.errors import PegboardError
from sim_trainer.physics.registry import EngineOption, EngineSpec, select_engine


@dataclass(frozen=True)
class Doctor:
    cell: Path | None = None
    """The cell file. First stop any server that is using its devices."""
    isaac_python: Path | None = None
    """The Python interpreter that has Isaac Gym, to check that engine."""
    engine: EngineOption | None = None
    """The physics engine to check. With no option at all, MuJoCo is checked."""

    def run(self) -> None:
        all_passed = True
        for name, check in self._build_checks().items():
            try:
                summary = check()
            except PegboardError as error:
                summary, all_passed = f"FAILED  {error}", False
            print(f"{name:<8} {summary}", flush=True)
        sys.exit(not all_passed)

    def _build_checks(self) -> dict[str, Callable[[], str]]:
        """Return the checks by name. Each returns its report line, or raises `PegboardError`."""
        checks: dict[str, Callable[[], str]] = {}
        if self.cell:
            from policy_runtime.cell.config_file import read_cell_config
            from policy_runtime.cell.diagnostics import diagnose_device
            from policy_runtime.drivers.registry import DEVICE_KINDS

            cell = read_cell_config(self.cell)
            checks |= {kind: partial(diagnose_device, cell, kind) for kind in DEVICE_KINDS}
        if self.engine or self.isaac_python or not self.cell:
            engine = select_engine(self.engine, self.isaac_python)
            checks["isaac" if self.isaac_python else engine.name] = partial(
                self._check_physics, engine
            )
        return checks | {"compute": self._check_compute_device}

    def _check_compute_device(self) -> str:
        from policy_runtime.utils.compute_device import detect_compute_device

        return f"ok      {detect_compute_device().description}"

    def _check_physics(self, engine: EngineSpec) -> str:
        from sim_trainer.physics.conformance import run_conformance_checks

        results = run_conformance_checks(engine.create_physics)
        summary = "; ".join(
            f"{check_name}: {'yes' if passed else 'NO'}" for check_name, passed in results.items()
        )
        if not all(results.values()):
            raise PegboardError(f"{summary}. Do not train on this engine.")
        return f"ok      {summary}"
