// Reads the embedded report, and fills the page.

import { causesOverTime } from "./causes.js";
import { byId, date, el, moment } from "./dom.js";
import { serviceLevels } from "./levels.js";
import { clusterList } from "./list.js";
import { expiringVersions, places, totals } from "./overview.js";

/** @import { Report } from "./report.d.ts" */

/** @returns {Promise<Report>} */
async function readReport() {
  const { type, text } = byId("data", HTMLScriptElement);
  if (type === "application/json") return JSON.parse(text);
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  const json = new Response(bytes).body?.pipeThrough(new DecompressionStream("gzip"));
  return new Response(json).json();
}

/**
 * @param {string} id
 * @param {(Node | string)[]} children
 */
function fill(id, ...children) {
  byId(id, HTMLElement).append(...children);
}

/** @param {Report} report */
function show(report) {
  const narrow = clusterList(report);
  fill("scope", `Clusters ${report.scope} · ${date(report.since)} to ${moment(report.at)} UTC`);
  fill("notes", ...report.notes.map((note) => el("p.note", note)));
  fill("totals", ...totals(report, narrow));
  fill("causes", causesOverTime(report, narrow));
  fill("places", places(report, narrow));
  fill("levels", serviceLevels(report));
  fill("versions", expiringVersions(report, narrow));
  document.querySelector("main")?.removeAttribute("hidden");
}

byId("theme", HTMLButtonElement).addEventListener("click", () => {
  const { style } = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || preferred) === "dark" ? "light" : "dark";
});
// The content fills the dialog, so only a click on the backdrop has the dialog as its target.
byId("detail", HTMLDialogElement).addEventListener("click", ({ target }) => {
  if (target instanceof HTMLDialogElement) target.close();
});

readReport()
  .then(show)
  .catch((error) => fill("notes", el("p.note", `This report cannot be shown: ${error}`)));
