// One cluster's diagnoses, steps, versions and history, in a dialog.

import { badge, button, byId, date, duration, el, moment } from "./dom.js";

/** @import { Child } from "./dom.js" */
/** @import { Diagnosis, Entry, Incident, Step, Version } from "./report.d.ts" */

/** @type {Record<string, string>} */
const RETRIES = {
  Automatic: "; retried automatically",
  NeedsAction: "; nothing succeeds until someone acts",
};

/**
 * @param {Entry} entry
 * @param {string} at
 */
export function openDetail(entry, at) {
  const dialog = byId("detail", HTMLDialogElement);
  const title = el("h2", entry.name);
  title.id = "detail-title";
  const close = button("plain", () => dialog.close(), "Close");
  const history = entry.incidents.map((incident) => incidentItem(incident, at));
  const content = el(
    "article",
    el("header", title, badge(entry.standing), close),
    facts([
      ["Place", `${entry.provider} ${entry.region}`.trim()],
      ["Namespace", entry.namespace],
      ["Shoot", entry.seed ? `${entry.shoot} on seed ${entry.seed}` : entry.shoot],
      ["Created", entry.created && date(entry.created)],
      ["Now", entry.activity],
      ["Failing", entry.failingChecks?.join(", ")],
      ["Due", entry.upkeep?.join(" ")],
    ]),
    ...(entry.diagnoses ?? []).map((it) => el("div.diagnosis", el("h3", it.cause), ...told(it))),
    listing("Steps", "ol.steps", entry.steps?.map(stepItem)),
    listing("Versions", "ul.versions", entry.versions?.map(versionItem)),
    listing("History", "ol.history", history),
  );
  dialog.replaceChildren(content);
  dialog.showModal();
  dialog.scrollTop = 0;
}

/**
 * @param {string} heading
 * @param {string} selector
 * @param {HTMLElement[]} items
 */
function listing(heading, selector, items = []) {
  return items.length > 0 && el("section", el("h3", heading), el(selector, ...items));
}

/** @param {[label: string, value: Child][]} pairs An empty value is left out. */
function facts(pairs) {
  const known = pairs.filter(([, value]) => value);
  return el("dl", ...known.flatMap(([label, value]) => [el("dt", label), el("dd", value)]));
}

/** @param {Diagnosis} diagnosis */
function told({ summary, field, evidence, owner, retry = "", remedy }) {
  return [
    el("p", summary),
    facts([
      ["Field", field && el("code", field)],
      ["Evidence", evidence && el("samp", evidence)],
      ["Owner", owner + (RETRIES[retry] ?? "")],
      ["Fix", remedy],
    ]),
  ];
}

/** @param {Step} step */
function stepItem({ name, state, seconds, cause }) {
  const took = seconds === null ? "" : duration(seconds);
  const parts = [el("span", name), el("span.state", cause ?? state), el("span.faint", took)];
  return el(`li.${cause ? "Failed" : state}`, ...parts);
}

/** @param {Version} version */
function versionItem({ component, pool, version, classification, expiresAt }) {
  const notes = [classification, expiresAt && `expiry ${date(expiresAt)}`].filter(Boolean);
  const what = pool ? `${component} of ${pool}` : component;
  return el("li", el("span", `${what} `, el("b", version)), el("span.faint", notes.join(", ")));
}

/**
 * @param {Incident} incident
 * @param {string} at
 */
function incidentItem(incident, at) {
  const { cause, operation, step, since, until = at, outcome } = incident;
  const lasted = duration((Date.parse(until) - Date.parse(since)) / 1000);
  const during = step ? `${operation}, ${step}` : operation;
  const summary = el(
    "summary",
    el("b", cause),
    el("span.outcome", outcome),
    el("span.faint", `${moment(since)} · ${lasted} · ${during}`),
  );
  return el(`li.${outcome}`, el("details", summary, ...told(incident)));
}
