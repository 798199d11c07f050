import { X } from "lucide-react";
import { api } from "../../api/client";
import { runMutationWithNotice } from "../../state/queries";
import { formatDecimal, toDegrees, toMillimetres } from "../../ui/format";
import { IconButton } from "../../ui/IconButton";
import { SetupActionButton } from "./SetupActionButton";
import { useSetup } from "./useSetup";

const createBoardRequest = (shown: boolean) => () => api.PUT("/api/sim/board", { body: { shown } });

const removeSample = (sampleNumber: number) =>
  runMutationWithNotice(
    api.DELETE("/api/setup/views/{number}", { params: { path: { number: sampleNumber } } }),
  );

function saveSquareSize(input: HTMLInputElement) {
  if (input.value === input.defaultValue || !input.reportValidity()) return;
  runMutationWithNotice(
    api.PUT("/api/setup/square", { body: { square: input.valueAsNumber / 1000 } }),
  );
}

/** Collects views of the calibration board, shows their residuals, and saves the camera's pose. */
export function HandEyeCalibration() {
  const { data: setup } = useSetup();
  if (!setup) return null;
  const {
    views: samples,
    square: squareSizeM,
    objection: blocker,
    doubt: standardErrors,
    estimated_square: estimatedSquareSizeM,
  } = setup.hand_eye;
  const squareSizeMm = Number(toMillimetres(squareSizeM).toFixed(2));
  return (
    <div className="hand-eye">
      <div className="step-controls">
        <a href="api/setup/board.pdf" download="pegboard-board.pdf">
          Board to print (PDF)
        </a>
        <label className="field">
          <span>One square measures, mm</span>
          <input
            key={squareSizeMm}
            type="number"
            required
            min={5}
            max={100}
            step="any"
            defaultValue={squareSizeMm}
            onBlur={(event) => saveSquareSize(event.currentTarget)}
          />
        </label>
        {setup.drivers.camera === "simulated" && (
          <>
            <SetupActionButton label="Put the board on" request={createBoardRequest(true)} />
            <SetupActionButton label="Take it off" request={createBoardRequest(false)} />
          </>
        )}
      </div>
      <div className="step-controls">
        <SetupActionButton
          label="Take a dozen views"
          pendingLabel="Moving…"
          request={() => api.POST("/api/setup/tour")}
        />
        <SetupActionButton label="Take one view" request={() => api.POST("/api/setup/views")} />
        <SetupActionButton
          label="Start again"
          disabled={!samples.length}
          request={() => api.DELETE("/api/setup/views")}
        />
        <SetupActionButton
          label="Save calibration"
          disabled={!!blocker}
          request={() => api.POST("/api/setup/camera")}
        />
      </div>
      {samples.length > 0 && (
        <>
          <ol className="calibration-samples" aria-label="Views, and their residuals">
            {[...samples.entries()].map(([index, { corners, residual }]) => (
              <li key={index} title={`${corners} corners`}>
                <span className="muted">{index + 1}</span>
                {residual === null ? `${corners} corners` : `${residual.toFixed(2)} px`}
                <IconButton
                  label={`Remove view ${index + 1}`}
                  icon={X}
                  onClick={() => removeSample(index + 1)}
                />
              </li>
            ))}
          </ol>
          <p className="status-text" data-severity={blocker ? "warning" : "success"}>
            {standardErrors &&
              `Standard errors: ${formatDecimal(toMillimetres(standardErrors[0] ?? 0))} mm and ${toDegrees(standardErrors[1] ?? 0).toFixed(2)}°. `}
            {estimatedSquareSizeM !== null &&
              `Estimated square size: ${toMillimetres(estimatedSquareSizeM).toFixed(2)} mm. `}
            {blocker ?? "It is ready to save."}
          </p>
        </>
      )}
    </div>
  );
}
