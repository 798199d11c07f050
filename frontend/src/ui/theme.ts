const colourCache = new Map<string, string>();

/**
 * Returns the CSS variable `--<name>` of base.css, for canvases and charts, which cannot use it.
 */
export function getThemeColour(name: string): string {
  const value =
    colourCache.get(name) ??
    getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
  colourCache.set(name, value);
  return value;
}
