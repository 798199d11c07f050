import { useState } from "react";
import { api, buildUploadOptions } from "../../api/client";
import type { PolicyEntry } from "../../api/types";
import { runMutation } from "../../state/queries";

interface ImportStatus {
  text: string;
  severity: "info" | "success" | "danger";
  policyName?: string;
}

/** Uploads a bundle, and reports the progress and the result. `policies` is the current library. */
export function ImportPolicy({ policies }: { policies: PolicyEntry[] }) {
  const [status, setStatus] = useState<ImportStatus>();
  const isPending = status?.severity === "info";
  const isDeleted = status?.policyName && !policies.some(({ name }) => name === status.policyName);

  async function importFile(input: HTMLInputElement) {
    const file = input.files?.[0];
    if (!file) return;
    const query = { name: file.name.replace(/\.zip$/i, "") };
    const megabytes = (file.size / 1e6).toFixed(1);
    setStatus({ text: `Uploading and checking ${file.name} (${megabytes} MB)…`, severity: "info" });
    try {
      const { name } = await runMutation(
        api.POST("/api/library", { params: { query }, ...buildUploadOptions(file) }),
      );
      const text = policies.some((policy) => policy.name === name)
        ? `${file.name} is already in the library as “${name}”.`
        : `Imported ${file.name} as “${name}”.`;
      setStatus({ text, severity: "success", policyName: name });
    } catch (error) {
      const text = `${file.name} was not imported. ${(error as Error).message}`;
      setStatus({ text, severity: "danger" });
    }
    input.value = "";
  }

  return (
    <div className="row import-policy">
      <label className="field">
        <span>Import a bundle, as a zip file</span>
        <input
          type="file"
          accept=".zip"
          disabled={isPending}
          onChange={(event) => importFile(event.currentTarget)}
        />
      </label>
      {isPending && <progress aria-label="Importing" />}
      <p role="status" className="status-text" data-severity={status?.severity}>
        {!isDeleted && status?.text}
      </p>
      <span className="muted">Scores are simulated, with corrupted true masks.</span>
    </div>
  );
}
