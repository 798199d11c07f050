import { useState } from "react";
import { api, buildIdParams } from "../../api/client";
import type { CustomPart } from "../../api/types";
import { runMutationWithNotice, useApiQuery } from "../../state/queries";
import { buildRouteUrl } from "../../state/route";
import { ConfirmButton } from "../../ui/ConfirmButton";
import { Panel } from "../../ui/Panel";
import { SelectField } from "../../ui/SelectField";
import { NewPartForm } from "./NewPartForm";
import { PartPreview } from "./PartPreview";
import "./parts.css";

export function PartsPage() {
  const { data: parts, errorMessage } = useApiQuery(["parts"], () => api.GET("/api/parts"));
  const emptyMessage =
    parts?.length === 0 && "None of your own yet. Add one, then train a policy for it.";
  return (
    <div className="form-and-list">
      <NewPartForm />
      {(errorMessage || emptyMessage) && (
        <p className="empty-state">{errorMessage || emptyMessage}</p>
      )}
      <div className="part-cards">
        {parts?.map((part) => <PartCard key={part.id} part={part} />).reverse()}
      </div>
    </div>
  );
}

function PartCard({ part }: { part: CustomPart }) {
  const [socketDepthMm, setSocketDepthMm] = useState("20");
  return (
    <Panel
      title={part.name}
      headerContent={
        <span className="muted">
          {part.clearance_mm} mm gap · {Math.round(part.mass_g)} g
        </span>
      }
    >
      <PartPreview draft={part} />
      <footer>
        <a href={`api/parts/${part.id}/part.stl`} download>
          Part STL
        </a>
        <a href={`api/parts/${part.id}/socket.stl?depth_mm=${socketDepthMm}`} download>
          Socket STL
        </a>
        <SelectField
          label="Depth"
          options={{ 10: "10 mm", 20: "20 mm" }}
          value={socketDepthMm}
          onChange={setSocketDepthMm}
        />
      </footer>
      <footer>
        <a className="button" href={buildRouteUrl("train", { parts: part.name })}>
          Train for it
        </a>
        <span className="spacer" />
        <ConfirmButton
          label="Delete"
          question={`Delete the part “${part.name}”? It cannot be restored. Its trials, jobs and policies stay.`}
          confirmLabel="Delete the part"
          onConfirm={() =>
            runMutationWithNotice(api.DELETE("/api/parts/{id}", buildIdParams(part.id)))
          }
        />
      </footer>
    </Panel>
  );
}
