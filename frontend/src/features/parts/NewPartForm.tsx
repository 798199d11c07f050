import { type FormEvent, useRef, useState } from "react";
import { api, buildUploadOptions, unwrapResponse } from "../../api/client";
import type { PartDraft, PartSizes } from "../../api/types";
import { runWithErrorNotice } from "../../state/notices";
import { runMutation } from "../../state/queries";
import { NumberField } from "../../ui/NumberField";
import { Panel } from "../../ui/Panel";
import { SelectField } from "../../ui/SelectField";
import { PartPreview } from "./PartPreview";

const SOURCE_LABELS = {
  mesh: "A mesh file",
  circle: "Circle",
  ellipse: "Ellipse",
  rectangle: "Rectangle",
  triangle: "Triangle",
  hexagon: "Hexagon",
};
const WIDTH_LABELS: Record<string, string> = {
  circle: "Diameter",
  hexagon: "Across flats",
  triangle: "Base",
};
const UNIT_LABELS = { mm: "Millimetres", cm: "Centimetres", m: "Metres", in: "Inches" };
const MESH_FORMATS = ["stl", "obj", "ply", "3mf"] as const;

/** Asks the server for an unsaved part, from a mesh file or from dimensions in millimetres. */
async function requestDraft(form: FormData, source: string, units: string) {
  if (source !== "mesh") {
    const [width_mm, depth_mm, length_mm] = ["width", "depth", "length"].map(
      (name) => Number(form.get(name)) || undefined,
    );
    const body = { kind: source, width_mm, depth_mm, length_mm } as PartSizes;
    return unwrapResponse(api.POST("/api/parts/from-sizes", { body }));
  }
  const file = form.get("file") as File;
  const format = MESH_FORMATS.find((extension) =>
    file.name.toLowerCase().endsWith(`.${extension}`),
  );
  if (!format) throw new Error("Choose an STL, OBJ, PLY or 3MF file.");
  const query = { format, units: units as keyof typeof UNIT_LABELS };
  return unwrapResponse(
    api.POST("/api/parts/from-mesh", { params: { query }, ...buildUploadOptions(file) }),
  );
}

export function NewPartForm() {
  const [source, setSource] = useState("mesh");
  const [units, setUnits] = useState("");
  const [draft, setDraft] = useState<(PartDraft & { name: string }) | null>(null);
  const [statusMessage, setStatusMessage] = useState({ text: "", severity: "neutral" });
  const formRevision = useRef(0);

  /** Clears the preview and ignores its pending request, so that it always matches the form. */
  function invalidatePreview() {
    formRevision.current += 1;
    setDraft(null);
    setStatusMessage({ text: "", severity: "neutral" });
  }

  async function handlePreview(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    invalidatePreview();
    const requestRevision = formRevision.current;
    if (source === "mesh" && !units)
      return setStatusMessage({ text: "Say which units the file is in.", severity: "warning" });
    setStatusMessage({ text: "Reading…", severity: "neutral" });
    const name = (form.get("file") as File | null)?.name.replace(/\.\w+$/, "") ?? source;
    const draftOrError = await requestDraft(form, source, units).catch(
      (error: Error) => error.message,
    );
    if (requestRevision !== formRevision.current) return;
    setStatusMessage(
      typeof draftOrError === "string"
        ? { text: draftOrError, severity: "danger" }
        : { text: "", severity: "neutral" },
    );
    if (typeof draftOrError !== "string") setDraft({ ...draftOrError, name });
  }

  function handleSave(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const body = {
      ...((draft as PartDraft).shape as { outline_mm: [number, number][]; length_mm: number }),
      name: String(form.get("name")),
      clearance_mm: Number(form.get("clearance")),
      mass_g: Number(form.get("mass")) || null,
    };
    runWithErrorNotice(async () => {
      await runMutation(api.POST("/api/parts", { body }));
      invalidatePreview();
    });
  }

  return (
    <Panel title="New part">
      <form className="form" onSubmit={handlePreview} onChange={invalidatePreview}>
        <div className="row">
          <SelectField label="From" options={SOURCE_LABELS} value={source} onChange={setSource} />
          {source === "mesh" ? (
            <>
              <label className="field wide">
                <span>STL, OBJ, PLY or 3MF</span>
                <input
                  type="file"
                  name="file"
                  required
                  accept={MESH_FORMATS.map((extension) => `.${extension}`).join()}
                />
              </label>
              <SelectField
                label="Units"
                emptyLabel="Choose…"
                options={UNIT_LABELS}
                value={units}
                onChange={setUnits}
              />
            </>
          ) : (
            <>
              <NumberField
                label={`${WIDTH_LABELS[source] ?? "Width"}, mm`}
                name="width"
                min={1}
                max={1000}
                step="any"
              />
              {source !== "circle" && source !== "hexagon" && (
                <NumberField label="Depth, mm" name="depth" min={1} max={1000} step="any" />
              )}
              <NumberField
                label="Length, mm"
                name="length"
                defaultValue={76}
                min={1}
                max={1000}
                step="any"
              />
            </>
          )}
        </div>
        <p className="muted">
          A prism 18 to 66 mm across and 55 to 100 mm long, lying any way round.
        </p>
        <button type="submit" className={draft ? undefined : "primary"}>
          Preview
        </button>
        <p role="status" className="status-text" data-severity={statusMessage.severity}>
          {statusMessage.text}
        </p>
      </form>
      {draft && (
        <form className="form" onSubmit={handleSave}>
          <PartPreview draft={draft} />
          <div className="row">
            <label className="field wide">
              <span>Name</span>
              <input name="name" required maxLength={100} defaultValue={draft.name} />
            </label>
            <NumberField
              label="Gap per side, mm"
              name="clearance"
              data-field="clearance_mm"
              defaultValue={0.5}
              min={0.05}
              max={3}
              step="any"
            />
            <NumberField
              label="Mass, g"
              name="mass"
              data-field="mass_g"
              min={5}
              max={5000}
              step="any"
              placeholder={`${Math.round(draft.plastic_grams)} in plastic`}
            />
          </div>
          <button type="submit" className="primary">
            Save part
          </button>
        </form>
      )}
    </Panel>
  );
}
