"""Imports that the fork server performs once for the control process and the simulator."""

import gc

gc.disable()
import policy_runtime.control.service  # noqa: E402, F401
import sim_trainer.cell.service  # noqa: E402, F401
