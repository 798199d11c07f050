import { X } from "lucide-react";
import { dismissNotice, useNoticeStore } from "../state/notices";
import { IconButton } from "../ui/IconButton";

export function NoticeBar() {
  const notice = useNoticeStore((state) => state.notice);
  return (
    notice && (
      <div className="notice" data-severity={notice.severity}>
        <p role="alert">{notice.text}</p>
        {notice.undo && (
          <button type="button" onClick={notice.undo}>
            Undo
          </button>
        )}
        <IconButton label="Dismiss" icon={X} onClick={dismissNotice} />
      </div>
    )
  );
}
