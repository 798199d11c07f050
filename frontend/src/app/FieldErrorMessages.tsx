import { useEffect, useId } from "react";
import { createPortal } from "react-dom";
import { type FieldError, useFieldErrorStore } from "../state/fieldErrors";

/** Renders the validation messages of every form beside their controls. Mount it once. */
export function FieldErrorMessages() {
  const errors = useFieldErrorStore((state) => state.errors);
  return errors.map((error) => <FieldMessage key={error.path} {...error} />);
}

function FieldMessage({ control, message }: FieldError) {
  const id = useId();
  useEffect(() => {
    control.setAttribute("aria-invalid", "true");
    control.setAttribute("aria-errormessage", id);
    return () => {
      control.removeAttribute("aria-invalid");
      control.removeAttribute("aria-errormessage");
    };
  }, [control, id]);
  return createPortal(
    <small id={id} role="alert" className="field-error">
      {message}
    </small>,
    control.closest("label, fieldset, form") as Element,
  );
}
