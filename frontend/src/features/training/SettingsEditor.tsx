import { formatSettingValue, type JsonSchema, type Setting } from "./settings";

interface Props {
  settings: Setting[];
  fieldTexts: Record<string, string>;
  onChange: (path: string, text: string) => void;
}

const getGroupName = ({ path }: Setting) =>
  (path.includes(".") ? path.split(".")[0] : "general") as string;

/** Returns the meaning of an empty field, for a nullable setting. */
function getPlaceholder({ anyOf, type }: JsonSchema) {
  if (!anyOf?.some((alternative) => alternative.type === "null")) return undefined;
  return type === "string" ? "none" : "automatic";
}

/** Renders one field per setting, grouped by top-level key. `fieldTexts` has the edits by path. */
export function SettingsEditor({ settings, fieldTexts, onChange }: Props) {
  return [...new Set(settings.map(getGroupName))].map((group) => {
    const groupSettings = settings.filter((setting) => getGroupName(setting) === group);
    const changedSettings = groupSettings.filter(
      ({ path, defaultValue }) =>
        path in fieldTexts && fieldTexts[path] !== formatSettingValue(defaultValue),
    );
    return (
      <details key={group} className="settings">
        <summary>
          {group}{" "}
          {changedSettings.length > 0 && (
            <span className="status-text" data-severity="info">
              {changedSettings.length} changed
            </span>
          )}
        </summary>
        <div>
          {groupSettings.map(({ path, schema, defaultValue }) => {
            const choices = schema.type === "boolean" ? ["true", "false"] : schema.enum;
            const inputProps = {
              name: path,
              "data-field": `config.${path}`,
              value: fieldTexts[path] ?? formatSettingValue(defaultValue),
              onChange: (event: { target: { value: string } }) =>
                onChange(path, event.target.value),
            };
            return (
              <label key={path} htmlFor={path} className="field" title={schema.description}>
                <span>{path.replace(`${group}.`, "").replaceAll(/[_.]/g, " ")}</span>
                {choices ? (
                  <select id={path} {...inputProps}>
                    {choices.map((choice) => (
                      <option key={choice}>{choice}</option>
                    ))}
                  </select>
                ) : (
                  <input id={path} placeholder={getPlaceholder(schema)} {...inputProps} />
                )}
              </label>
            );
          })}
        </div>
      </details>
    );
  });
}
