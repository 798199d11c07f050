import { useEffect } from "react";
import { mutate } from "swr";
import { api } from "../../api/client";
import { useCellStore } from "../../state/cellStore";
import { useApiQuery } from "../../state/queries";

const SETUP_QUERY_KEY = ["setup"];

/**
 * Queries the set-up progress. It refetches after each motion, to show each new calibration view.
 */
export function useSetup() {
  const cellVersion = useCellStore(
    ({ status }) => `${status?.state} ${status?.scene} ${status?.policy}`,
  );
  useEffect(() => void (cellVersion && mutate(SETUP_QUERY_KEY)), [cellVersion]);
  return useApiQuery(SETUP_QUERY_KEY, () => api.GET("/api/setup"));
}
