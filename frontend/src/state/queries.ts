import { useEffect } from "react";
import useSWR, { mutate } from "swr";
import { type ApiResponse, unwrapResponse } from "../api/client";
import { type CellState, useCellStore } from "./cellStore";
import { runWithErrorNotice } from "./notices";

const RETRY_INTERVAL_MS = 2000;

type QueryKey = unknown[] | null;

/** Queries one API route. See `useQuery` for `key` and `refreshIntervalMs`. */
export function useApiQuery<Data>(
  key: QueryKey,
  request: () => Promise<ApiResponse<Data>>,
  refreshIntervalMs = 0,
) {
  return useQuery(key, () => unwrapResponse(request()), refreshIntervalMs);
}

/**
 * Caches the result of `fetchData` under `key`, and refetches it after each mutation, trial and
 * reconnection. A null `key` disables the query; a `refreshIntervalMs` of 0 disables polling.
 */
export function useQuery<Data>(
  key: QueryKey,
  fetchData: () => Promise<Data>,
  refreshIntervalMs = 0,
) {
  const query = useSWR<Data, Error>(key, fetchData, {
    shouldRetryOnError: false,
    dedupingInterval: 0,
    refreshInterval: refreshIntervalMs,
  });
  const { data, error, mutate: refetch } = query;
  // SWR stops polling after an error, and its own retries back off to many minutes.
  useEffect(() => {
    if (!error) return;
    const timer = setTimeout(() => refetch(), RETRY_INTERVAL_MS);
    return () => clearTimeout(timer);
  }, [error, refetch]);
  return {
    data,
    errorMessage: error?.message,
    // A getter, because SWR re-renders only for the properties that are read.
    get isFetching() {
      return query.isValidating;
    },
  };
}

/** Refetches all queries except timelines, because a recording is immutable. */
const invalidateQueries = () => mutate((key) => Array.isArray(key) && key[0] !== "timeline");

/** Returns a mutation's response once all queries have been refetched. Throws if it fails. */
export const runMutation = <Data>(request: Promise<ApiResponse<Data>>) =>
  unwrapResponse(request).finally(invalidateQueries);

/** Runs a mutation, and shows its error to the operator instead of throwing it. */
export const runMutationWithNotice = (request: Promise<ApiResponse<unknown>>) =>
  runWithErrorNotice(() => runMutation(request));

/** A string that changes when the server's stored trials or campaigns may have changed. */
const getDataVersion = ({ connectionState, status }: CellState) =>
  [
    connectionState,
    status?.trial?.id,
    status?.last_trial?.id,
    status?.campaign?.id,
    status?.campaign?.state,
  ]
    .map(String)
    .join();

useCellStore.subscribe((cell, previous) => {
  if (cell.connectionState === "connected" && getDataVersion(cell) !== getDataVersion(previous))
    invalidateQueries();
});
