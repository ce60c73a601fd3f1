// How often operations met an incident, whose it was, and how long it took to recover.

import { bar, count, duration, el, number } from "./dom.js";

/** @import { Operation, Report, Share } from "./report.d.ts" */

const OWNERS = ["Platform", "Gardener", "Cloud", "Unknown", "Account", "User"];

/** @param {Report} report */
export function serviceLevels({ serviceLevels: levels }) {
  if (!levels) return el("p.empty", "The history could not be read.");
  const { creates, runningSeconds, createSeconds, operations } = levels;
  const key = OWNERS.map((owner) => el("span", el(`i.swatch.${owner}`), owner));
  const headings = ["Operation", "Incidents", "By owner", "Median recovery"];
  return el(
    "div",
    el(
      "div.figures",
      figure(percent(creates, 1), `of ${count(creates.total, "create")} met no incident*`),
      figure(percent(runningSeconds, 2), "of running time had no incident*"),
      createSeconds &&
        figure(duration(createSeconds.median), `to create; p95 ${duration(createSeconds.p95)}`),
    ),
    el(
      "table",
      el("thead", el("tr", ...headings.map((heading) => el("th", heading)))),
      el("tbody", ...operations.map(operationRow)),
    ),
    el("p.key.faint", ...key),
    el("p.small.faint", "* Those that a user or a cloud account caused do not count."),
  );
}

/**
 * @param {string} value
 * @param {string} meaning
 */
function figure(value, meaning) {
  return el("p", el("b", value), el("span.faint", meaning));
}

/**
 * Rounded down, so that only a flawless share reads 100%.
 * @param {Share} share
 * @param {number} digits
 */
function percent({ good, total }, digits) {
  return total === 0 ? "–" : `${Math.floor((good * 10 ** (digits + 2)) / total) / 10 ** digits}%`;
}

/** @param {Operation} operation */
function operationRow({ operation, incidents, owners, recoverySeconds }) {
  const split = bar(OWNERS.map((owner) => [owner, owners[owner] ?? 0]));
  const parts = Object.entries(owners).map(([owner, total]) => `${owner} ${number(total)}`);
  split.role = "img";
  split.title = parts.join(", ") || "None";
  const recovery = recoverySeconds ? duration(recoverySeconds.median) : "–";
  const cells = [number(incidents), split, recovery].map((cell) => el("td", cell));
  return el("tr", el("th", operation), ...cells);
}
