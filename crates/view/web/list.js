// The searchable list. Only a page of rows exists at a time, which keeps a large fleet quick.

import { openDetail } from "./detail.js";
import { badge, button, byId, count, el, keyOf, number, STANDINGS } from "./dom.js";

/** @import { Entry, Narrow, Report } from "./report.d.ts" */

const PAGE = 25;

/**
 * The clusters with their incidents, the most urgent first.
 * @param {Report} report
 * @returns {Entry[]}
 */
function entriesOf({ clusters, incidents = [] }) {
  const histories = Map.groupBy(incidents.toReversed(), ({ namespace, runtime }) =>
    keyOf({ namespace, name: runtime }),
  );
  const order = Object.keys(STANDINGS);
  return clusters
    .map((cluster) => ({ ...cluster, incidents: histories.get(keyOf(cluster)) ?? [] }))
    .sort((a, b) => order.indexOf(a.standing) - order.indexOf(b.standing));
}

/**
 * @param {Entry} entry
 * @param {string} word
 */
function mentions(entry, word) {
  // Not before the first search, where it would delay the first paint.
  entry.searchText ??= searchText(entry);
  return entry.searchText.includes(word);
}

/** @param {Entry} entry */
function searchText(entry) {
  const { name, namespace, provider, region, shoot, seed, standing } = entry;
  const problems = [...(entry.diagnoses ?? []), ...entry.incidents];
  return [name, namespace, provider, region, shoot, seed, STANDINGS[standing]]
    .concat(entry.versions?.map((it) => it.version))
    .concat(problems.flatMap((it) => [it.cause, it.summary]))
    .join("\n")
    .toLowerCase();
}

/**
 * @param {Entry} entry
 * @param {string} at
 */
function clusterRow(entry, at) {
  const last = entry.standing === "Gone" ? entry.incidents[0] : entry.diagnoses?.[0];
  const total = entry.incidents.length;
  const row = button(
    "row",
    () => openDetail(entry, at),
    el("b", entry.name),
    el("span", badge(entry.standing)),
    el("span", last?.cause),
    el("span.faint", `${entry.provider} ${entry.region}`),
    el("span.faint", entry.versions?.find((it) => it.component === "Kubernetes")?.version),
    el("span.faint", total > 0 && count(total, "incident")),
  );
  return el("li", row);
}

/**
 * Fills the list, and returns the way to narrow it.
 * @param {Report} report
 * @returns {Narrow}
 */
export function clusterList(report) {
  const search = byId("search", HTMLInputElement);
  const chip = byId("filter", HTMLButtonElement);
  const rows = byId("rows", HTMLUListElement);
  const more = byId("more", HTMLButtonElement);
  const entries = entriesOf(report);
  /** @type {((entry: Entry) => boolean) | undefined} */
  let filter;
  let found = entries;

  const showMore = () => {
    const shown = rows.children.length;
    rows.append(...found.slice(shown, shown + PAGE).map((it) => clusterRow(it, report.at)));
    more.hidden = rows.children.length === found.length;
  };
  const update = () => {
    const words = search.value.toLowerCase().match(/\S+/g) ?? [];
    found = entries.filter(
      (entry) => (filter?.(entry) ?? true) && words.every((word) => mentions(entry, word)),
    );
    chip.hidden = !filter;
    byId("found", HTMLElement).textContent = `${number(found.length)} of ${number(entries.length)}`;
    rows.replaceChildren();
    showMore();
  };
  /** @param {number} index */
  const focusRow = (index) => {
    if (index >= rows.children.length) showMore();
    (index < 0 ? search : rows.children[index]?.querySelector("button"))?.focus();
  };

  search.addEventListener("input", update);
  more.addEventListener("click", () => focusRow(rows.children.length));
  chip.addEventListener("click", () => {
    filter = undefined;
    update();
    search.focus();
  });
  byId("clusters", HTMLElement).addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    focusRow([...rows.children].findIndex((row) => row.contains(document.activeElement)) + step);
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === search) return;
    event.preventDefault();
    search.focus();
  });
  update();

  return (label, test) => {
    filter = test;
    search.value = "";
    chip.textContent = label;
    chip.ariaLabel = `Remove the filter ${label}`;
    update();
    chip.focus({ preventScroll: true });
    byId("clusters", HTMLElement).scrollIntoView();
  };
}
