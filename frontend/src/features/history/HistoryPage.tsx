import { useEffect, useRef } from "react";
import { api, buildIdParams } from "../../api/client";
import type { Trial } from "../../api/types";
import { runWithErrorNotice } from "../../state/notices";
import { runMutation, runMutationWithNotice } from "../../state/queries";
import { buildQueryString, buildRouteUrl, updateQuery, useRoute } from "../../state/route";
import { ConfirmButton } from "../../ui/ConfirmButton";
import { formatDateTime, formatDecimal } from "../../ui/format";
import { Panel } from "../../ui/Panel";
import { useShortcuts } from "../../ui/useShortcuts";
import { formatConditions } from "../trials/outcomes";
import { TrialCard } from "../trials/TrialCard";
import { VerdictSummary } from "../trials/VerdictSummary";
import { TrialFilters } from "./TrialFilters";
import { useTrialFilter } from "./useTrialFilter";
import { selectTrial, useTrialList } from "./useTrialList";
import "./history.css";

const COLUMN_LABELS = ["Trial", "Started", "Part", "Policy", "Cell", "Verdict", "Time, s", "Note"];

const toggleBinned = ({ id, binned }: Trial) =>
  runMutationWithNotice(
    binned
      ? api.POST("/api/trials/{id}/restore", buildIdParams(id))
      : api.DELETE("/api/trials/{id}", buildIdParams(id)),
  );

const emptyBin = () =>
  runWithErrorNotice(async () => {
    await runMutation(api.DELETE("/api/bin"));
    updateQuery({ trial: undefined, before: undefined, after: undefined });
  });

function describeUnlistedSelection({ binned }: Trial, isBinShown: boolean) {
  if (binned === isBinShown) return "This trial is not in the list, and is still selected.";
  return `This trial is ${binned ? "in" : "out of"} the bin, and is still selected.`;
}

export function HistoryPage() {
  const { bin } = useRoute().query;
  const filter = useTrialFilter();
  const list = useTrialList();
  const { trials, total, listError, selected } = list;
  const replayUrl = buildRouteUrl("replay", { trial: String(selected?.id) });
  useShortcuts({
    j: () => list.moveSelection("older"),
    k: () => list.moveSelection("newer"),
    r: () => selected && location.assign(replayUrl),
  });

  return (
    <>
      <TrialFilters hasTrialFields>
        {bin ? (
          <ConfirmButton
            label="Empty the bin"
            question="Every trial in the bin, whatever the filter, is erased for good with its recording."
            confirmLabel="Erase them"
            onConfirm={emptyBin}
          />
        ) : (
          <a className="button" href={`api/exports/trials.csv${buildQueryString(filter)}`} download>
            CSV
          </a>
        )}
        <a className="button" href={buildRouteUrl("history", { bin: bin ? "" : "1" })}>
          {bin ? "Leave the bin" : "Bin"}
        </a>
      </TrialFilters>
      <div className="history">
        <Panel
          title={bin ? "Bin" : "Trials"}
          headerContent={
            <span className="muted">{total ?? "…"} in all · J, K to move · R to replay</span>
          }
        >
          <div className="scroll-area">
            <table>
              <thead>
                <tr>
                  {COLUMN_LABELS.map((name) => (
                    <th key={name}>{name}</th>
                  ))}
                </tr>
              </thead>
              <tbody>
                {trials.map((trial) => (
                  <TrialRow key={trial.id} trial={trial} isSelected={trial.id === selected?.id} />
                ))}
              </tbody>
            </table>
            {(listError || total === 0) && (
              <p className="empty-state">{listError ?? "No trials here."}</p>
            )}
          </div>
          <footer>
            <button type="button" disabled={list.isNewestPage} onClick={list.showNewestPage}>
              Newest
            </button>
            <button
              type="button"
              disabled={!list.hasPage("newer")}
              onClick={() => list.showAdjacentPage("newer")}
            >
              Newer
            </button>
            <button
              type="button"
              disabled={!list.hasPage("older")}
              onClick={() => list.showAdjacentPage("older")}
            >
              Older
            </button>
          </footer>
        </Panel>
        {selected ? (
          <TrialCard
            trial={selected}
            footnote={
              list.isSelectedListed ? undefined : describeUnlistedSelection(selected, Boolean(bin))
            }
          >
            <button type="button" onClick={() => toggleBinned(selected)}>
              {selected.binned ? "Restore" : "Move to bin"}
            </button>
            <a href={replayUrl}>Replay</a>
          </TrialCard>
        ) : (
          list.selectionError && <p className="empty-state">{list.selectionError}</p>
        )}
      </div>
    </>
  );
}

function TrialRow({ trial, isSelected }: { trial: Trial; isSelected: boolean }) {
  const row = useRef<HTMLTableRowElement>(null);
  useEffect(() => {
    if (isSelected) row.current?.scrollIntoView({ block: "nearest" });
  }, [isSelected]);
  return (
    <tr ref={row} aria-current={isSelected} onClick={() => selectTrial(trial)}>
      <th>
        <button type="button" aria-label={`Select trial ${trial.id}`}>
          {trial.id}
        </button>
      </th>
      <td>{formatDateTime(trial.started)}</td>
      <td>{trial.part}</td>
      <td>{trial.policy}</td>
      <td>{formatConditions(trial)}</td>
      <td>
        <VerdictSummary trial={trial} />
      </td>
      <td>{formatDecimal(trial.duration)}</td>
      <td title={trial.note}>{trial.note}</td>
    </tr>
  );
}
