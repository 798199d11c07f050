import { ArmPanel } from "../features/arm/ArmPanel";
import { CameraPanel } from "../features/camera/CameraPanel";
import { PausedCampaignPanel } from "../features/campaigns/PausedCampaignPanel";
import { CloudPanel } from "../features/clouds/CloudPanel";
import { LiveMonitor } from "../features/monitor/LiveMonitor";
import { TouchPanel } from "../features/touch/TouchPanel";
import { LastTrialPanel } from "../features/trials/LastTrialPanel";
import { useCellStore } from "../state/cellStore";
import { GuidancePanel } from "./GuidancePanel";
import { PreflightPanel } from "./PreflightPanel";
import "./live.css";

export function LivePage() {
  const isOperator = useCellStore((cell) => cell.isViewOnly === false);
  return (
    <main className="dashboard">
      <GuidancePanel />
      <CameraPanel />
      <CloudPanel />
      <LiveMonitor />
      <TouchPanel />
      <div className="sidebar">
        {isOperator && <PausedCampaignPanel />}
        {isOperator && <ArmPanel />}
        {isOperator && <LastTrialPanel />}
        <PreflightPanel />
      </div>
    </main>
  );
}
