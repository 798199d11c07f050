export const formatPercent = (fraction: number) => `${Math.round(fraction * 100)}%`;

export const toMillimetres = (metres: number) => metres * 1000;

/** Formats `value` with one decimal and a Unicode minus sign, or as a dash if it is missing. */
export function formatDecimal(value: number | null | undefined): string {
  if (value == null) return "–";
  return (Math.round(value * 10) / 10).toFixed(1).replace("-", "−");
}

export const toDegrees = (radians: number) => (radians * 180) / Math.PI;

const dateTimeFormat = new Intl.DateTimeFormat(undefined, {
  dateStyle: "medium",
  timeStyle: "short",
  hourCycle: "h23",
});

export const formatDateTime = (isoTimestamp: string) =>
  dateTimeFormat.format(new Date(isoTimestamp));
