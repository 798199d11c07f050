import { create } from "zustand";

export type RouteQuery = Record<string, string | undefined>;

/**
 * Parses `#/page?query`. The URL holds all view state, so a reload or a shared link restores it.
 */
function parseRoute() {
  const [page, search] = location.hash.slice(2).split("?");
  return {
    page: page || "live",
    query: Object.fromEntries(new URLSearchParams(search)) as RouteQuery,
  };
}

export const useRoute = create(parseRoute);
addEventListener("hashchange", () => useRoute.setState(parseRoute()));

/** Returns "?key=value&…" for the non-empty values, or "" if there are none. */
export function buildQueryString(query: RouteQuery) {
  const entries = Object.entries(query).filter((entry): entry is [string, string] => !!entry[1]);
  return entries.length ? `?${new URLSearchParams(entries)}` : "";
}

export const buildRouteUrl = (page: string, query: RouteQuery = {}) =>
  `#/${page}${buildQueryString(query)}`;

/** Merges `changes` into the URL's query, without adding a browser history entry. */
export function updateQuery(changes: RouteQuery) {
  const { page, query } = useRoute.getState();
  history.replaceState(null, "", buildRouteUrl(page, { ...query, ...changes }));
  useRoute.setState(parseRoute());
}
