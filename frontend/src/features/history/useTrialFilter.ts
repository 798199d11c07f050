import type { paths } from "../../api/schema";
import { type RouteQuery, useRoute } from "../../state/route";

type TrialFilter = NonNullable<paths["/api/results"]["get"]["parameters"]["query"]>;

/** Returns the ISO timestamp of local midnight, `dayOffset` days after `date` (YYYY-MM-DD). */
function getLocalMidnight(date: string | undefined, dayOffset = 0) {
  const day = new Date(`${date}T00:00`);
  day.setDate(day.getDate() + dayOffset);
  return day.toJSON() ?? undefined;
}

/** Converts the URL's query to the API's trial filter. The server validates it. */
export function useTrialFilter() {
  const { part, policy, outcome, campaign, simulated, text, from, to } = useRoute().query;
  const timeRange = { since: getLocalMidnight(from), until: getLocalMidnight(to, 1) };
  return { part, policy, outcome, campaign, simulated, text, ...timeRange } as TrialFilter &
    RouteQuery;
}
