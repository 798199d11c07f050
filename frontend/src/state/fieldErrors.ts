import { create } from "zustand";
import { formatFieldErrors, type InvalidFieldsError } from "../api/errors";

export interface FieldError {
  path: string;
  message: string;
  control: HTMLElement;
}

export const useFieldErrorStore = create<{ errors: FieldError[] }>(() => ({ errors: [] }));

const getFieldPath = (control: HTMLElement) =>
  control.dataset.field ?? control.getAttribute("name") ?? "";

/** Returns the control for `path`, or else for the nearest group or list that contains it. */
function findControl(form: HTMLFormElement, path: string) {
  return [...form.querySelectorAll<HTMLElement>("[name], [data-field]")]
    .filter((control) => `${path}.`.startsWith(`${getFieldPath(control)}.`))
    .sort((a, b) => getFieldPath(b).length - getFieldPath(a).length)[0];
}

/** Shows messages beside their controls in `form`. Returns the text of those without a control. */
export function showFieldErrors(form: HTMLFormElement, { fields }: InvalidFieldsError): string {
  const errors: FieldError[] = [];
  const unmatched: [string, string][] = [];
  for (const [path, message] of Object.entries(fields)) {
    const control = form.isConnected ? findControl(form, path) : undefined;
    if (!control) {
      unmatched.push([path, message]);
      continue;
    }
    const subpath = path.slice(getFieldPath(control).length + 1);
    errors.push({ path, message: formatFieldErrors([[subpath, message]]), control });
    control.closest("details")?.setAttribute("open", "");
  }
  useFieldErrorStore.setState({ errors });
  errors[0]?.control.scrollIntoView({ block: "center" });
  errors[0]?.control.focus();
  return formatFieldErrors(unmatched);
}

/** Removes the messages of the controls that contain `element` or lie inside it. */
export function clearFieldErrors(element: Element) {
  const { errors } = useFieldErrorStore.getState();
  const remaining = errors.filter(
    ({ control }) =>
      control.isConnected && !control.contains(element) && !element.contains(control),
  );
  if (remaining.length < errors.length) useFieldErrorStore.setState({ errors: remaining });
}

addEventListener("input", (event) => clearFieldErrors(event.target as Element));
