import { api, unwrapResponse } from "../../api/client";
import { canModifyCell, useCellStore } from "../../state/cellStore";
import { runWithErrorNotice } from "../../state/notices";

/** Selects the policy and its part, and opens the Live page. It does not start a trial. */
export function TryPolicyButton({ name, parts }: { name: string; parts: string }) {
  const isModifiable = useCellStore(canModifyCell);

  const prepareTrial = () =>
    runWithErrorNotice(async () => {
      const status = await unwrapResponse(api.PUT("/api/policy", { body: { name } }));
      const part = status.parts.find((candidate) => candidate.name === parts.split(",")[0]?.trim());
      const isLoaded = part?.name === status.part && part?.digest === status.part_digest;
      if (part && !isLoaded && !status.hardware) {
        await unwrapResponse(
          api.POST("/api/sim/reset", { body: { part: part.name, keep_masks: false } }),
        );
      }
      location.hash = "#/live";
    });

  return (
    <button type="button" className="primary" disabled={!isModifiable} onClick={prepareTrial}>
      Try it
    </button>
  );
}
