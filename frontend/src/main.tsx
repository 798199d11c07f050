import "@fontsource-variable/inter";
import "./ui/base.css";
import "./ui/forms.css";
import { createRoot } from "react-dom/client";
import { installViewerHeader } from "./api/client";
import { App } from "./app/App";
import { useCellStore } from "./state/cellStore";
import { connectStream } from "./state/stream";

installViewerHeader(() => useCellStore.getState().viewerId);
connectStream();
createRoot(document.getElementById("root") as HTMLElement).render(<App />);
