// Usage: node build.js PAGE
//
// Bundles the front end into one HTML file, which may load nothing and run only its own script.
// The file ends within its body, so that a report can append its data.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

import { build } from "esbuild";

const here = dirname(fileURLToPath(import.meta.url));

function policySource(text) {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

/** The licences of the bundled packages ask to be passed on with their code. */
function notices(inputs) {
  const packageOf = (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0];
  const folders = new Set(Object.keys(inputs).map(packageOf).filter(Boolean));
  return [...folders].sort().map((folder) => {
    const file = readdirSync(join(here, folder)).find((name) => /^licen[sc]e/i.test(name));
    const name = folder.split("node_modules/").at(-1);
    return `${name}\n\n${readFileSync(join(here, folder, file), "utf8").trim()}`;
  });
}

const { outputFiles, metafile } = await build({
  absWorkingDir: here,
  entryPoints: ["src/main.tsx"],
  outdir: "unwritten",
  write: false,
  bundle: true,
  minify: true,
  metafile: true,
  legalComments: "none",
  target: "es2022",
});
const output = (suffix) => outputFiles.find((file) => file.path.endsWith(suffix)).text;
const script = output(".js");
const style = output(".css");
const icon = readFileSync(join(here, "src/icon.svg"), "base64");
const policy = [
  "default-src 'none'",
  `script-src ${policySource(script)}`,
  `style-src ${policySource(style)}`,
  "img-src data:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
];

writeFileSync(
  process.argv[2],
  `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>Pythia</title>
<link rel="icon" href="data:image/svg+xml;base64,${icon}">
<!-- This page's script includes:

${notices(metafile.inputs).join("\n\n")}
-->
<style>${style}</style>
<script type="module">${script}</script>
<body>
<noscript>This page needs JavaScript.</noscript>
<div id="page"></div>
`,
);
