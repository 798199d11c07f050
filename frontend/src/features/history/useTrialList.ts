import { useEffect, useRef } from "react";
import { api, buildIdParams } from "../../api/client";
import type { Trial } from "../../api/types";
import { showNotice } from "../../state/notices";
import { useApiQuery } from "../../state/queries";
import { updateQuery, useRoute } from "../../state/route";
import { useTrialFilter } from "./useTrialFilter";

/** The trial ID bounds of one page of the list. The newest page has neither bound. */
interface Cursor {
  before?: number;
  after?: number;
}

type Direction = "older" | "newer";

const parseId = (text?: string) => (text ? Number(text) : undefined);

function showPage({ before, after }: Cursor, trial?: Trial) {
  updateQuery({
    before: before?.toString(),
    after: after?.toString(),
    trial: trial?.id.toString(),
  });
}

export const selectTrial = ({ id }: Trial) => updateQuery({ trial: String(id) });

/** Requests nothing if `cursor` is undefined. */
function useTrialPage(cursor: Cursor | undefined) {
  const binned = useRoute((route) => Boolean(route.query.bin));
  const query = { ...useTrialFilter(), binned, before: cursor?.before, after: cursor?.after };
  return useApiQuery(cursor ? ["trials", query] : null, () =>
    api.GET("/api/trials", { params: { query } }),
  );
}

/** Returns the trial with `trialId`, whether or not it is in the list. */
function useTrial(trialId: number | undefined, listedTrial: Trial | undefined) {
  const { data, errorMessage } = useApiQuery(
    trialId === undefined ? null : ["trial", trialId],
    () => api.GET("/api/trials/{id}", buildIdParams(trialId as number)),
  );
  // A trial may leave the list before its own query resolves, and its card must stay mounted.
  const previousTrial = useRef<Trial>(undefined);
  const trial =
    listedTrial ??
    data ??
    (previousTrial.current?.id === trialId ? previousTrial.current : undefined);
  previousTrial.current = trial ?? previousTrial.current;
  return { trial, errorMessage, previousId: previousTrial.current?.id };
}

/**
 * A page of the filtered history, and the selected trial. The selection is the id in the URL, and
 * only the operator changes it. Both adjacent pages are prefetched, so that a key pressed right
 * after J or K reaches the newly selected trial.
 */
export function useTrialList() {
  const { query } = useRoute();
  const [before, after, selectedId] = [query.before, query.after, query.trial].map(parseId);
  const currentPage = useTrialPage({ before, after });
  const trials = currentPage.data?.trials ?? [];
  const isNewestPage = before === undefined && after === undefined;

  const cursors = {
    older: { before: trials.at(-1)?.id ?? before ?? (after ?? 0) + 1 },
    newer: { after: trials[0]?.id ?? after ?? (before ?? 1) - 1 },
  };
  const mayHaveOlder =
    currentPage.data && (after !== undefined || currentPage.data.next_before !== null);
  const mayHaveNewer = currentPage.data && !isNewestPage;
  const olderTrials = useTrialPage(mayHaveOlder ? cursors.older : undefined).data?.trials;
  const newerTrials = useTrialPage(mayHaveNewer ? cursors.newer : undefined).data?.trials;
  const adjacentPages = {
    older: mayHaveOlder ? olderTrials : [],
    newer: mayHaveNewer ? newerTrials : [],
  };

  const listedTrial = trials.find(({ id }) => id === selectedId);
  const {
    trial: selected,
    errorMessage: selectionError,
    previousId,
  } = useTrial(selectedId, listedTrial);

  // A cached page may lack the newest trial, so the default selection waits for the response.
  const defaultTrial =
    selectedId === undefined && !currentPage.isFetching
      ? (trials.find(({ id }) => id === previousId) ?? trials[0])
      : undefined;
  useEffect(() => {
    if (defaultTrial) selectTrial(defaultTrial);
  }, [defaultTrial]);

  const isOnOlderPage = selected && mayHaveOlder && selected.id < cursors.older.before;
  useEffect(() => {
    if (isNewestPage && isOnOlderPage) showPage({ before: selected.id + 1 }, selected);
  }, [isNewestPage, isOnOlderPage, selected]);

  function moveSelection(direction: Direction) {
    if (selectedId === undefined) return;
    const findNext = (candidates: Trial[]) =>
      direction === "older"
        ? candidates.find(({ id }) => id < selectedId)
        : candidates.findLast(({ id }) => id > selectedId);
    const nextTrial = findNext(trials);
    if (nextTrial) return selectTrial(nextTrial);
    const adjacentTrials = currentPage.data && adjacentPages[direction];
    if (!adjacentTrials) {
      return showNotice(`The list is still loading. Trial ${selectedId} is still selected.`);
    }
    const nextOnAdjacentPage = findNext(adjacentTrials);
    if (nextOnAdjacentPage) showPage(cursors[direction], nextOnAdjacentPage);
    else showNotice(`There is no ${direction} trial here. Trial ${selectedId} is still selected.`);
  }

  return {
    trials,
    total: currentPage.data?.total,
    listError: currentPage.errorMessage,
    selected,
    isSelectedListed: !currentPage.data || !!listedTrial,
    selectionError,
    moveSelection,
    isNewestPage,
    hasPage: (direction: Direction) => !!adjacentPages[direction]?.length,
    showAdjacentPage: (direction: Direction) => showPage(cursors[direction]),
    showNewestPage: () => showPage({}),
  };
}
