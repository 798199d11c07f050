import { useCellStore } from "../../state/cellStore";
import { clearFault } from "../../state/commands";
import { Panel } from "../../ui/Panel";
import { ArmPanel } from "../arm/ArmPanel";
import { PlainCameraPanel } from "../camera/PlainCameraPanel";
import { TouchPanel } from "../touch/TouchPanel";
import { CameraMountingPanel } from "./CameraMountingPanel";
import { STEP_DEFINITIONS } from "./steps";
import { useSetup } from "./useSetup";
import "./setup.css";

export function SetupPage() {
  const { data: setup, errorMessage } = useSetup();
  const fault = useCellStore((cell) => cell.status?.fault);
  if (!setup) return <p className="empty-state">{errorMessage}</p>;
  const steps = setup.steps.filter(
    ({ name, needed }) => needed || STEP_DEFINITIONS[name].allowsPractice,
  );
  const nextStep = steps.find(({ needed, done }) => needed && !done);
  const hasRequiredSteps = steps.some(({ needed }) => needed);
  const driverLabels = Object.entries(setup.drivers).map(([kind, driver]) => `${kind}: ${driver}`);
  return (
    <div className="setup">
      <div className="stack">
        {fault && (
          <p className="setup-fault" role="alert" data-severity="danger">
            {fault}
            <button type="button" className="primary" onClick={clearFault}>
              Clear fault
            </button>
          </p>
        )}
        <Panel
          title="Set-up"
          headerContent={<span className="muted">{driverLabels.join(" · ")}</span>}
        >
          <p className="setup-intro">
            {!hasRequiredSteps &&
              "A simulated cell needs none of this. You can try these steps for practice."}
            {hasRequiredSteps &&
              (nextStep
                ? "Take the steps in order."
                : "Every step has passed, so full speed is unlocked.")}
          </p>
          {steps.map(({ name, needed, done, note }, index) => (
            <details
              key={name}
              name="step"
              className="step"
              open={name === (nextStep ?? (hasRequiredSteps ? null : steps[0]))?.name}
            >
              <summary>
                <span>
                  {index + 1}. {STEP_DEFINITIONS[name].title}
                </span>
                <span className="muted">{note}</span>
                <strong
                  className="status-text"
                  data-severity={done ? "success" : needed ? "warning" : "neutral"}
                >
                  {done ? "Done" : needed ? "To do" : "Practice"}
                </strong>
              </summary>
              <p>{STEP_DEFINITIONS[name].instructions}</p>
              <div className="step-controls">{STEP_DEFINITIONS[name].controls}</div>
            </details>
          ))}
        </Panel>
        <CameraMountingPanel mounting={setup.mounting} />
      </div>
      <div className="setup-sidebar">
        <PlainCameraPanel />
        <ArmPanel />
        <TouchPanel />
      </div>
    </div>
  );
}
