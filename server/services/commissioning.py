"""The set-up steps that the control loop runs: axis moves, a rehearsal and a slow approach."""

from policy_runtime.control.commands import CommissioningStep
from policy_runtime.errors import PegboardError
from server.cell.authorization import MotionAuthorization
from server.cell.blockers import Operation
from server.cell.motion_supervisor import MotionSupervisor
from server.cell.proxies import ControlProxy
from server.services.operation_gate import OperationGate
from server.services.pretrial_checks import PretrialCheckService
from server.setup.progress import COMMISSIONING_SPEED, SetupProgress


class CommissioningService:
    """Runs a commissioning step under supervision, and records whether it passed."""

    def __init__(
        self,
        control: ControlProxy,
        supervisor: MotionSupervisor,
        gate: OperationGate,
        pretrial_checks: PretrialCheckService,
        setup_progress: SetupProgress,
    ) -> None:
        self._control = control
        self._supervisor = supervisor
        self._gate = gate
        self._pretrial_checks = pretrial_checks
        self._progress = setup_progress

    async def run_step(self, authorization: MotionAuthorization, step: CommissioningStep) -> None:
        """Run `step` to its end, and raise unless it passed. A stopped step is not recorded."""
        self._progress.require_steps("rehearsal" if step == "approach" else "drift")
        async with self._gate.require_idle(authorization=authorization):
            self._gate.require_allowed(Operation.MOVE_ARM)
            if step != "axes":
                await self._pretrial_checks.run_checks()
            task = await self._supervisor.start_motion(
                authorization,
                lambda motion_id: self._control.start_commissioning(
                    motion_id, step, COMMISSIONING_SPEED
                ),
            )
        result = await task
        has_passed = result.outcome == "success"
        if result.outcome != "stopped":
            lag_s = await self._control.get_measured_lag() if step == "axes" else None
            await self._progress.record_result(step, has_passed, result.reason, lag_s=lag_s)
        if not has_passed:
            raise PegboardError(result.reason)
