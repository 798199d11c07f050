/** The subset of JSON Schema that the job configs use. */
export interface JsonSchema {
  $ref?: string;
  $defs?: Record<string, JsonSchema>;
  anyOf?: JsonSchema[];
  type?: string;
  enum?: string[];
  properties?: Record<string, JsonSchema>;
  description?: string;
  default?: unknown;
}

export type ConfigValues = Record<string, unknown>;

export interface Setting {
  /** The dotted path in the config, such as "student.rounds". */
  path: string;
  schema: JsonSchema;
  defaultValue: unknown;
}

/**
 * Lists the leaf settings of a config schema. A group's default overrides its members' defaults.
 */
export function listSettings(
  root: JsonSchema,
  node = root,
  prefix = "",
  parentDefaults: ConfigValues = {},
): Setting[] {
  return Object.entries(node.properties ?? {}).flatMap(([key, schema]) => {
    const value = key in parentDefaults ? parentDefaults[key] : schema.default;
    const group = root.$defs?.[schema.$ref?.split("/").pop() ?? ""];
    if (group) return listSettings(root, group, `${prefix}${key}.`, value as ConfigValues);
    return [
      { path: prefix + key, schema: { ...schema.anyOf?.[0], ...schema }, defaultValue: value },
    ];
  });
}

const isGroup = (value: unknown): value is ConfigValues =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Converts a nested config to values by dotted path. `unflattenConfig` is the inverse. */
export const flattenConfig = (config: ConfigValues, prefix = ""): ConfigValues =>
  Object.assign(
    {},
    ...Object.entries(config).map(([key, value]) =>
      isGroup(value) ? flattenConfig(value, `${prefix}${key}.`) : { [prefix + key]: value },
    ),
  );

export function unflattenConfig(valuesByPath: ConfigValues): ConfigValues {
  const config: ConfigValues = {};
  for (const [path, value] of Object.entries(valuesByPath)) {
    const keys = path.split(".");
    const group = keys.slice(0, -1).reduce((parent, key) => {
      parent[key] ??= {};
      return parent[key] as ConfigValues;
    }, config);
    group[keys.at(-1) as string] = value;
  }
  return config;
}

export const formatSettingValue = (value: unknown) =>
  Array.isArray(value) ? value.join(" ") : String(value ?? "");

/**
 * Parses a field's text. Invalid numbers are sent as text, so that the server reports the error.
 */
export function parseSettingValue(text: string, { type }: JsonSchema): unknown {
  // An integer above 2^53 would be rounded, so it is also sent as text.
  const parseNumber = (token: string) =>
    Math.abs(Number(token)) <= Number.MAX_SAFE_INTEGER ? Number(token) : token;
  if (!text.trim()) return null;
  if (type === "array") return text.trim().split(/,?\s+/).map(parseNumber);
  if (type === "boolean") return text === "true";
  return type === "string" ? text : parseNumber(text);
}
