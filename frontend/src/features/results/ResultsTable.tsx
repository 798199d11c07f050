import type { ReactNode } from "react";
import type { OutcomeStatistics, ResultsTableData } from "../../api/types";
import { formatDecimal, toMillimetres } from "../../ui/format";
import { Panel } from "../../ui/Panel";

const DETAIL_LABELS = [
  "Time to seat, s",
  "Failures",
  "Stops",
  "Faults",
  "By kind",
  "Overruled",
  "Provisional",
];

/** Success rates by policy and part, then times and failures, then pairwise comparisons. */
export function ResultsTable({ table }: { table: ResultsTableData }) {
  const { title, columns, rows, comparisons } = table;
  const hasDimensions = columns.some(({ dimensions }) => dimensions);
  const groups = [...new Set(columns.map(({ group }) => group))];
  return (
    <Panel title={title}>
      <ScrollableTable label={`${title}: success rates`}>
        <thead>
          <tr>
            <th rowSpan={2}>Method</th>
            {groups.map((name) => (
              <th key={name} colSpan={columns.filter(({ group }) => group === name).length}>
                {name}
              </th>
            ))}
            <th rowSpan={2}>All</th>
          </tr>
          <tr>
            {columns.map(({ label }) => (
              <th key={label}>{label}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          <tr className="muted" hidden={!hasDimensions}>
            <th scope="row">Dimensions, mm</th>
            {columns.map(({ label, dimensions }) => (
              <td key={label}>{dimensions ?? "–"}</td>
            ))}
            <td />
          </tr>
          <tr className="muted" hidden={!hasDimensions}>
            <th scope="row">Clearance, mm</th>
            {columns.map(({ label, clearance }) => (
              <td key={label}>{clearance === null ? "–" : +toMillimetres(clearance).toFixed(3)}</td>
            ))}
            <td />
          </tr>
          {rows.map(({ label, cells, overall }) => (
            <tr key={label}>
              <th scope="row">{label}</th>
              {columns.map((column, index) => (
                <SuccessRateCell key={column.label} statistics={cells[index]} />
              ))}
              <SuccessRateCell statistics={overall} />
            </tr>
          ))}
        </tbody>
      </ScrollableTable>
      <ScrollableTable label={`${title}: times and failures`}>
        <thead>
          <tr>
            {["Method", ...DETAIL_LABELS].map((name) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ label, overall }) => (
            <tr key={label}>
              <th scope="row">{label}</th>
              {buildDetailCells(overall).map((value, index) => (
                <td key={DETAIL_LABELS[index]}>{value}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </ScrollableTable>
      {comparisons.map(({ labels, successes, trials, p_value }) => (
        <p key={labels.join()} className="comparison">
          {labels[0]} ({successes[0]}/{trials[0]}) against {labels[1]} ({successes[1]}/{trials[1]}):{" "}
          <strong>p = {Number(p_value.toPrecision(2))}</strong>{" "}
          <span className="muted">by Fisher's exact test, on the parts both were tried on</span>
        </p>
      ))}
    </Panel>
  );
}

/** Returns the cell values in the order of `DETAIL_LABELS`. */
function buildDetailCells({
  seconds,
  failure,
  stopped,
  fault,
  failure_kinds,
  overruled,
  provisional,
}: OutcomeStatistics) {
  const [lowerQuartile, median, upperQuartile] = seconds?.map(formatDecimal) ?? [];
  const failureCounts = Object.entries(failure_kinds).map((pair) => pair.join(" "));
  const time = seconds ? `${median} (quartiles ${lowerQuartile}–${upperQuartile})` : "–";
  return [time, failure, stopped, fault, failureCounts.join(", ") || "–", overruled, provisional];
}

function SuccessRateCell({ statistics }: { statistics?: OutcomeStatistics | null }) {
  if (!statistics) return <td>–</td>;
  const { success, trials, rate_text, interval_text } = statistics;
  return (
    <td>
      <strong>{rate_text}</strong>
      <small>
        {success}/{trials}
      </small>
      <small>{interval_text}</small>
    </td>
  );
}

function ScrollableTable({ label, children }: { label: string; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard can scroll only what has the focus
    <section className="scroll-area results" aria-label={label} tabIndex={0}>
      <table>{children}</table>
    </section>
  );
}
