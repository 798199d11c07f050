import createClient from "openapi-fetch";
import { InvalidFieldsError } from "./errors";
import type { paths } from "./schema";

export const api = createClient<paths>({ baseUrl: ".", cache: "no-store" });

/** Identifies this page in every request. The server checks the ID against the control holder. */
export function installViewerHeader(getViewerId: () => string | null) {
  api.use({
    onRequest({ request }) {
      const viewerId = getViewerId();
      if (viewerId) request.headers.set("Pegboard-Viewer", viewerId);
    },
  });
}

/** Request options for a route whose only path parameter is `{id}`. */
export const buildIdParams = (id: number) => ({ params: { path: { id } } });

/** Request options that send `file` as the raw body, instead of serializing it to JSON. */
export const buildUploadOptions = (file: File) => ({
  body: "",
  bodySerializer: () => file,
  headers: { "Content-Type": "application/octet-stream" },
});

export interface ApiResponse<Data> {
  data?: Data;
  error?: { detail: string; fields?: Record<string, string> };
  response: Response;
}

/**
 * Returns the body of a successful response. Otherwise throws an error whose message is for the
 * operator: an `InvalidFieldsError` for a validation failure, or else the server's `detail`.
 */
export async function unwrapResponse<Data>(request: Promise<ApiResponse<Data>>): Promise<Data> {
  const { data, error, response } = await request.catch(() => {
    throw new Error("The server did not answer. Check that it is running, then try again.");
  });
  if (error?.fields) throw new InvalidFieldsError(error.fields);
  if (!response.ok) {
    throw new Error(error?.detail ?? `The server answered ${response.status}. See its log.`);
  }
  return data as Data;
}
