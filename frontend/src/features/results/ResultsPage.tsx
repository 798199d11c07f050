import { api } from "../../api/client";
import type { ResultsTableData } from "../../api/types";
import { useApiQuery } from "../../state/queries";
import { buildQueryString } from "../../state/route";
import { TrialFilters } from "../history/TrialFilters";
import { useTrialFilter } from "../history/useTrialFilter";
import { ResultsTable } from "./ResultsTable";
import "./results.css";

const EXPORT_LABELS = {
  "results.csv": "CSV",
  "results.tex": "LaTeX",
  "report.html": "HTML report",
};

export function ResultsPage() {
  const query = useTrialFilter();
  const { data: results, errorMessage } = useApiQuery(["results", query], () =>
    api.GET("/api/results", { params: { query } }),
  );
  const emptyMessage = results?.tables.length === 0 && "No trials to count.";
  return (
    <>
      <TrialFilters>
        {Object.entries(EXPORT_LABELS).map(([name, label]) => (
          <a
            key={name}
            className="button"
            href={`api/exports/${name}${buildQueryString(query)}`}
            download
          >
            {label}
          </a>
        ))}
      </TrialFilters>
      {(errorMessage || emptyMessage) && (
        <p className="empty-state">{errorMessage || emptyMessage}</p>
      )}
      {results?.tables.map((table) => (
        <ResultsTable key={table.title} table={table as ResultsTableData} />
      ))}
      <p className="muted">{results?.remarks.join(" ")}</p>
    </>
  );
}
