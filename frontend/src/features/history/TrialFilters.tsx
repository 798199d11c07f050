import type { ReactNode } from "react";
import { api } from "../../api/client";
import { useApiQuery } from "../../state/queries";
import { updateQuery, useRoute } from "../../state/route";
import { SelectField } from "../../ui/SelectField";

const OUTCOME_LABELS = {
  success: "Success",
  failure: "Failure",
  stopped: "Stopped",
  fault: "Fault",
};
const CELL_LABELS = { true: "Simulated", false: "Real" };

/** Edits the filter in the URL. `hasTrialFields` adds the outcome and text search fields. */
export function TrialFilters({
  hasTrialFields,
  children,
}: {
  hasTrialFields?: boolean;
  children: ReactNode;
}) {
  const { query } = useRoute();
  const { data: names } = useApiQuery(["names"], () => api.GET("/api/trial-names"));
  const { data: campaigns = [] } = useApiQuery(["campaigns"], () => api.GET("/api/campaigns"));
  const setFilter = (key: string, value: string) =>
    updateQuery({ [key]: value, before: undefined, after: undefined, trial: undefined });
  const renderSelect = (
    label: string,
    key: string,
    options: Record<string, string> | string[] = [],
  ) => (
    <SelectField
      label={label}
      emptyLabel="All"
      options={options}
      value={query[key]}
      onChange={(value) => setFilter(key, value)}
    />
  );
  const renderInput = (label: string, key: string, type: string) => (
    <label className="field">
      <span>{label}</span>
      <input
        type={type}
        maxLength={200}
        value={query[key] ?? ""}
        onChange={(event) => setFilter(key, event.target.value)}
      />
    </label>
  );
  const campaignOptions = campaigns.map(({ id, plan }) => [id, `${id}. ${plan.name}`]);

  return (
    <section className="row filters" aria-label="Filter">
      {renderSelect("Campaign", "campaign", Object.fromEntries(campaignOptions))}
      {renderSelect("Part", "part", names?.parts)}
      {renderSelect("Policy", "policy", names?.policies)}
      {hasTrialFields && renderSelect("Outcome", "outcome", OUTCOME_LABELS)}
      {renderSelect("Cell", "simulated", CELL_LABELS)}
      {renderInput("From", "from", "date")}
      {renderInput("To", "to", "date")}
      {hasTrialFields && renderInput("Search", "text", "search")}
      <span className="spacer" />
      {children}
    </section>
  );
}
