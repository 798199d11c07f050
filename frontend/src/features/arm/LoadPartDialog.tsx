import { type FormEvent, useId, useRef, useState } from "react";
import { api, unwrapResponse } from "../../api/client";
import { InvalidFieldsError } from "../../api/errors";
import { canModifyCell, useCellStore } from "../../state/cellStore";
import { runWithErrorNotice } from "../../state/notices";
import { toMillimetres } from "../../ui/format";

/** Guides the operator through loading a part into a real hand. */
export function LoadPartDialog({ isPrimary }: { isPrimary: boolean }) {
  const popoverId = useId();
  const popover = useRef<HTMLDivElement>(null);
  const isModifiable = useCellStore(canModifyCell);
  const isHandClosed = useCellStore((cell) => cell.status?.hand_closed);
  const partName = useCellStore((cell) => cell.status?.part);
  const socketDepthM = useCellStore((cell) => cell.status?.socket_depth);
  const [isPending, setPending] = useState(false);
  const [errorMessage, setErrorMessage] = useState("");

  const runRequest = (request: () => Promise<unknown>) =>
    runWithErrorNotice(async () => {
      setPending(true);
      setErrorMessage("");
      try {
        await request();
      } catch (error) {
        if (error instanceof InvalidFieldsError) throw error;
        // Shown in the dialog, which may cover the notice.
        setErrorMessage((error as Error).message);
      } finally {
        setPending(false);
      }
    });

  const openHand = () =>
    runRequest(() => unwrapResponse(api.PUT("/api/hand", { body: { closed: false } })));

  function handleSubmit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const body = { part: String(form.get("part")), socket_depth: Number(form.get("depth")) / 1000 };
    runRequest(() =>
      unwrapResponse(api.POST("/api/load", { body })).then(() => popover.current?.hidePopover()),
    );
  }

  return (
    <>
      <button
        type="button"
        className={isPrimary ? "primary" : undefined}
        disabled={!isModifiable}
        popoverTarget={popoverId}
      >
        Load a part
      </button>
      <div id={popoverId} ref={popover} popover="auto" role="dialog" aria-label="Load a part">
        <form className="load-part" onSubmit={handleSubmit}>
          <fieldset disabled={isPending || !isModifiable}>
            <p>1. Hold any part that is in the hand, keeping off the fingertips.</p>
            <button type="button" onClick={openHand}>
              {isHandClosed ? "Open the hand" : "Open it again"}
            </button>
            <p>2. Say what goes in. The verdict rests on the socket's depth, so measure it.</p>
            <label className="field">
              <span>Part's name</span>
              <input key={partName} name="part" required maxLength={100} defaultValue={partName} />
            </label>
            <label className="field">
              <span>Socket depth, mm</span>
              <input
                key={socketDepthM}
                name="depth"
                data-field="socket_depth"
                type="number"
                required
                min={2}
                max={100}
                step="any"
                defaultValue={
                  socketDepthM ? Number(toMillimetres(socketDepthM).toFixed(2)) : undefined
                }
              />
            </label>
            <p>3. Hold the part from below, with its top 18 mm between the fingertips.</p>
            <button type="submit" className="primary">
              {isHandClosed ? "Confirm three contacts" : "Close the hand"}
            </button>
          </fieldset>
          <p role="alert" className="status-text" data-severity="danger">
            {errorMessage}
          </p>
        </form>
      </div>
    </>
  );
}
