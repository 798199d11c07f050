/** A validation failure. `fields` maps each field's dotted path in the request to its message. */
export class InvalidFieldsError extends Error {
  constructor(readonly fields: Record<string, string>) {
    super(formatFieldErrors(Object.entries(fields)));
  }
}

/** "config.student.batch_size" becomes "Config student batch size". List indices count from 1. */
function formatPath(path: string) {
  const segments = path.split(/[._]/).map((key) => (/^\d+$/.test(key) ? Number(key) + 1 : key));
  return segments.join(" ").replace(/^./, (letter) => letter.toUpperCase());
}

export function formatFieldErrors(fields: [path: string, message: string][]) {
  return fields.map(([path, text]) => (path ? `${formatPath(path)}: ${text}` : text)).join(" ");
}
