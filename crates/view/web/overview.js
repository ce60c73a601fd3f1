// The totals, the map of places and the expiring versions. Each part narrows the list.

import { bar, button, count, DAY, date, el, groups, keyOf, number, STANDINGS } from "./dom.js";

/** @import { Cluster, Narrow, Report, Standing } from "./report.d.ts" */

const SOON = 30 * DAY;

/** @param {Cluster[]} clusters */
function living(clusters) {
  return clusters.filter((cluster) => cluster.standing !== "Gone");
}

/**
 * @param {Cluster[]} clusters
 * @param {Standing} standing
 */
function tally(clusters, standing) {
  return clusters.filter((cluster) => cluster.standing === standing).length;
}

/**
 * @param {Report} report
 * @param {Narrow} narrow
 */
export function totals({ clusters, expiring, at }, narrow) {
  const soon = expiring.filter((it) => Date.parse(it.expiresAt) - Date.parse(at) <= SOON);
  const affected = new Set(soon.flatMap((it) => it.runtimes.map(keyOf)));
  /** @type {(label: string, tone: string, test: (cluster: Cluster) => boolean) => HTMLElement} */
  const tile = (label, tone, test) => {
    const total = clusters.filter(test).length;
    const parts = [el("b", number(total)), el("span", label)];
    return button(`total.${total > 0 ? tone : "none"}`, () => narrow(label, test), ...parts);
  };
  return [
    tile("Clusters", "all", (it) => it.standing !== "Gone"),
    tile("In trouble", "Troubled", (it) => it.standing === "Troubled"),
    tile("Ready", "Ready", (it) => it.standing === "Ready"),
    tile("Under way", "Pending", (it) => ["Pending", "Terminating"].includes(it.standing)),
    tile("Hibernated", "Hibernated", (it) => it.standing === "Hibernated"),
    tile("Expire in 30 days", "soon", (it) => affected.has(keyOf(it))),
  ];
}

/**
 * @param {Report} report
 * @param {Narrow} narrow
 */
export function places({ clusters }, narrow) {
  const providers = groups(living(clusters), (it) => it.provider).map(([provider, members]) => {
    const regions = groups(members, (it) => it.region).sort(([a], [b]) => a.localeCompare(b));
    const tiles = regions.map(([name, there]) => region(provider, name, there, narrow));
    const total = el("span.faint", count(members.length, "cluster"));
    return el("div.provider", el("h3", provider || "Unknown", total), el("div.regions", ...tiles));
  });
  return providers.length > 0 ? el("div", ...providers) : el("p.empty", "No cluster.");
}

/**
 * @param {string} provider
 * @param {string} name
 * @param {Cluster[]} clusters
 * @param {Narrow} narrow
 */
function region(provider, name, clusters, narrow) {
  const troubled = tally(clusters, "Troubled");
  const standings = /** @type {Standing[]} */ (Object.keys(STANDINGS));
  const inRegion = new Set(clusters.map(keyOf));
  const tile = button(
    troubled > 0 ? "region.affected" : "region",
    () => narrow(`${provider} ${name}`, (entry) => inRegion.has(keyOf(entry))),
    el("b", name || "Unknown"),
    troubled > 0
      ? el("span", `${number(troubled)} of ${number(clusters.length)} in trouble`)
      : el("span", count(clusters.length, "cluster")),
    bar(standings.map((standing) => [standing, tally(clusters, standing)])),
  );
  tile.style.setProperty("--share", String(troubled / clusters.length));
  return tile;
}

/**
 * @param {Report} report
 * @param {Narrow} narrow
 */
export function expiringVersions({ expiring, at }, narrow) {
  const rows = expiring.map(({ component, version, expiresAt, runtimes }) => {
    const left = Date.parse(expiresAt) - Date.parse(at);
    const days = Math.floor(left / DAY);
    const when = left < 0 ? "expired" : days === 0 ? "within a day" : `in ${count(days, "day")}`;
    const name = `${component === "MachineImage" ? "Image" : component} ${version}`;
    const keys = new Set(runtimes.map(keyOf));
    const row = button(
      "expiry",
      () => narrow(name, (entry) => keys.has(keyOf(entry))),
      el("span", el("b", name), el("span.faint", count(keys.size, "cluster"))),
      el("span.faint", date(expiresAt)),
      el(`span.badge.${left < 0 ? "Troubled" : left <= SOON ? "soon" : "none"}`, when),
    );
    return el("li", row);
  });
  if (rows.length === 0) return el("p.empty", "No version in use has a date of expiry.");
  return el("ul.expiries", ...rows);
}
