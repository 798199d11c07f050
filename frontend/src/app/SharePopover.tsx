import { Check, Copy, Link } from "lucide-react";
import { useId, useRef, useState } from "react";
import { api } from "../api/client";
import { useApiQuery } from "../state/queries";

const LOOPBACK_HOSTNAME = /^(localhost|.*\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/** Shows the view-only link. */
export function SharePopover() {
  const popoverId = useId();
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" popoverTarget={popoverId}>
        <Link /> Share
      </button>
      <div
        id={popoverId}
        popover="auto"
        role="dialog"
        aria-label="Share"
        className="share"
        onToggle={(event) => setOpen(event.newState === "open")}
      >
        {isOpen && <ViewLink />}
      </div>
    </>
  );
}

function ViewLink() {
  const input = useRef<HTMLInputElement>(null);
  const [isCopied, setCopied] = useState(false);
  const { data, errorMessage } = useApiQuery(["view-link"], () => api.GET("/api/view-link"));
  if (!data) return <p>{errorMessage ?? "Loading…"}</p>;

  const isLoopback = LOOPBACK_HOSTNAME.test(location.hostname);
  const link = new URL(`?token=${data.token}`, (isLoopback && data.network_url) || location.href);

  function copyLink() {
    input.current?.select();
    // navigator.clipboard does not exist on a page served over plain HTTP from another computer.
    setCopied(document.execCommand("copy"));
  }

  return (
    <>
      <p>Anyone with this link can watch and stop, and nothing more.</p>
      <div className="share-link">
        <input
          ref={input}
          readOnly
          aria-label="View-only link"
          value={link.href}
          onFocus={(event) => event.target.select()}
        />
        <button type="button" className="primary" onClick={copyLink}>
          {isCopied ? <Check /> : <Copy />} {isCopied ? "Copied" : "Copy"}
        </button>
      </div>
      {isLoopback && !data.network_url && (
        <p className="muted">
          <strong className="status-text" data-severity="warning">
            This link works only on this computer.
          </strong>{" "}
          For a phone or another computer, restart the server with <code>--host 0.0.0.0</code>, and
          with <code>--tls-cert</code> to encrypt the connection.
        </p>
      )}
    </>
  );
}
