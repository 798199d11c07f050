import type { ReactNode } from "react";
import { MotionEnableBar } from "../features/arm/MotionEnableBar";
import { CampaignsPage } from "../features/campaigns/CampaignsPage";
import { HistoryPage } from "../features/history/HistoryPage";
import { PartsPage } from "../features/parts/PartsPage";
import { ReplayPage } from "../features/replay/ReplayPage";
import { ResultsPage } from "../features/results/ResultsPage";
import { SetupPage } from "../features/setup/SetupPage";
import { PoliciesPage } from "../features/training/PoliciesPage";
import { TrainPage } from "../features/training/TrainPage";
import { useCellStore } from "../state/cellStore";
import { buildRouteUrl, useRoute } from "../state/route";
import { ControlOwnership, ControlRequestBanner } from "./ControlOwnership";
import { FieldErrorMessages } from "./FieldErrorMessages";
import { LivePage } from "./LivePage";
import { NoticeBar } from "./NoticeBar";
import { TopBar } from "./TopBar";
import "./app.css";

const TAB_LABELS = {
  isLive: "Live",
  campaigns: "Campaigns",
  history: "History",
  results: "Results",
  parts: "Parts",
  train: "Train",
  policies: "Policies",
  setup: "Set-up",
};
const PAGES = new Map<string, () => ReactNode>([
  ["campaigns", CampaignsPage],
  ["history", HistoryPage],
  ["results", ResultsPage],
  ["replay", ReplayPage],
  ["parts", PartsPage],
  ["train", TrainPage],
  ["policies", PoliciesPage],
  ["setup", SetupPage],
]);

export function App() {
  const page = useRoute((route) => route.page);
  const isOperator = useCellStore((cell) => cell.isViewOnly === false);
  // A signed-out or view-only session gets only the Live page, which explains the restriction.
  const isRestricted = useCellStore(
    (cell) => cell.isViewOnly || cell.connectionState === "signed-out",
  );
  const Page = isRestricted ? undefined : PAGES.get(page);
  return (
    <>
      <TopBar>
        {isOperator && (
          <div className="toolbar">
            <nav aria-label="Pages">
              {Object.entries(TAB_LABELS).map(([name, label]) => (
                <a
                  key={name}
                  href={buildRouteUrl(name)}
                  aria-current={name === page ? "page" : undefined}
                >
                  {label}
                </a>
              ))}
            </nav>
            <ControlOwnership />
          </div>
        )}
      </TopBar>
      <MotionEnableBar />
      <ControlRequestBanner />
      <FieldErrorMessages />
      {Page ? (
        <main className="page">
          <NoticeBar />
          <Page />
        </main>
      ) : (
        <LivePage />
      )}
    </>
  );
}
