// Writes the API's TypeScript types from the server's models; with --check, only compares them.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import openapiTS, { astToString } from "openapi-typescript";

const repositoryUrl = new URL("../../", import.meta.url);
const outputUrl = new URL("frontend/src/api/schema.d.ts", repositoryUrl);

const openApiJson = execFileSync(".venv/bin/python", ["-m", "server.schema"], {
  cwd: repositoryUrl,
  encoding: "utf8",
  stdio: ["ignore", "pipe", "inherit"],
});
const types = await openapiTS(JSON.parse(openApiJson), { defaultNonNullable: false });
const sourceText = `// Generated from server/messages by \`npm run types\`.\n${astToString(types)}`;

if (!process.argv.includes("--check")) {
  writeFileSync(outputUrl, sourceText);
} else if (readFileSync(outputUrl, "utf8") !== sourceText) {
  console.error("The server's API has changed. Run `npm run types` in frontend/.");
  process.exitCode = 1;
}
