import { Pause, Play } from "lucide-react";
import { useState } from "react";
import { api, buildIdParams } from "../../api/client";
import type { Campaign } from "../../api/types";
import { canControl, canModifyCell, useCellStore } from "../../state/cellStore";
import { resumeCampaign } from "../../state/commands";
import { runMutationWithNotice } from "../../state/queries";
import { ConfirmButton } from "../../ui/ConfirmButton";
import { UnattendedCheckbox } from "../trials/UnattendedCheckbox";

type Props = Pick<Campaign, "id" | "state"> & { unattended?: boolean };

export function CampaignButtons({ id, state, unattended = false }: Props) {
  const isControlAllowed = useCellStore(canControl);
  if (state === "running") {
    return (
      <button
        type="button"
        title="Once the trial or the move under way has ended"
        disabled={!isControlAllowed}
        onClick={() =>
          runMutationWithNotice(api.POST("/api/campaigns/{id}/pause", buildIdParams(id)))
        }
      >
        <Pause /> Pause
      </button>
    );
  }
  if (state !== "paused") return null;
  return <PausedCampaignButtons key={`${id} ${unattended}`} id={id} unattended={unattended} />;
}

/** The Unattended checkbox starts with the value that the campaign last ran with. */
function PausedCampaignButtons({ id, unattended: wasUnattended }: Required<Omit<Props, "state">>) {
  const [isChecked, setChecked] = useState(wasUnattended);
  const canRunUnattended = useCellStore(
    (cell) => cell.status?.hardware?.unattended_allowed !== false,
  );
  const unattended = isChecked && canRunUnattended;
  const isModifiable = useCellStore(canModifyCell);
  return (
    <fieldset className="campaign-buttons" aria-label={`Campaign ${id}`} disabled={!isModifiable}>
      <ConfirmButton
        label="End campaign"
        question="It cannot be resumed afterwards. Its trials are kept."
        confirmLabel="End it"
        onConfirm={() =>
          runMutationWithNotice(api.POST("/api/campaigns/{id}/cancel", buildIdParams(id)))
        }
      />
      <UnattendedCheckbox value={unattended} onChange={setChecked} />
      <button
        type="button"
        className="primary"
        onClick={(event) => {
          // If the button kept the focus, an accidental Space or Enter would start the arm again.
          event.currentTarget.blur();
          resumeCampaign(id, unattended);
        }}
      >
        <Play /> Resume
      </button>
    </fieldset>
  );
}
