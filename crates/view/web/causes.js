// Incidents over time, stacked by cause.

import { bar, button, count, DAY, day, el, groups, HOUR, moment, number } from "./dom.js";

/** @import { Incident, Narrow, Report } from "./report.d.ts" */

/** More causes than this share one colour. */
const COLOURS = 7;
const MAX_COLUMNS = 72;

/**
 * @param {Report} report
 * @param {Narrow} narrow
 */
export function causesOverTime({ incidents, since, at }, narrow) {
  if (!incidents) return el("p.empty", "The history could not be read.");
  if (incidents.length === 0) return el("p.empty", "No incident in this period.");

  const causes = groups(incidents, (incident) => incident.cause);
  const others = causes.splice(COLOURS);
  const series = causes.map(([cause, members], index) => ({ cause, members, ink: `ink${index}` }));
  if (others.length > 0) {
    const members = others.flatMap(([, members]) => members);
    series.push({ cause: count(others.length, "other cause"), members, ink: "other" });
  }

  const legend = series.map(({ cause, members, ink }) => {
    const wanted = new Set(members);
    const choose = () => narrow(cause, (entry) => entry.incidents.some((it) => wanted.has(it)));
    const parts = [el(`i.swatch.${ink}`), el("span", cause), el("b", number(members.length))];
    return el("li", button("legend", choose, ...parts));
  });
  const plot = chart(series, Date.parse(since), Date.parse(at));
  return el("div.causes", plot, el("ul", ...legend));
}

/**
 * @param {{cause: string, members: Incident[], ink: string}[]} series
 * @param {number} from
 * @param {number} to
 */
function chart(series, from, to) {
  const days = Math.ceil((to - from) / MAX_COLUMNS / DAY);
  const step = to - from <= MAX_COLUMNS * HOUR ? HOUR : days * DAY;
  const first = Math.floor(from / step);
  const columns = Array.from({ length: Math.floor(to / step) - first + 1 }, (_, index) => ({
    start: (first + index) * step,
    parts: series.map(({ cause, ink }) => ({ cause, ink, total: 0 })),
    total: 0,
  }));
  series.forEach(({ members }, index) => {
    for (const incident of members) {
      // One that began before the period counts at its start.
      const column = columns[Math.max(0, Math.floor(Date.parse(incident.since) / step) - first)];
      const part = column?.parts[index];
      if (!column || !part) continue;
      column.total += 1;
      part.total += 1;
    }
  });

  const label = step === HOUR ? moment : day;
  const peak = columns.reduce((best, column) => (column.total > best.total ? column : best));
  const top = axisTop(peak.total);
  const stacks = columns.map(({ start, parts, total }) => {
    const stack = bar(parts.map((part) => [part.ink, part.total]));
    stack.style.height = `${(100 * total) / top}%`;
    const lines = parts.filter((part) => part.total > 0).map((it) => `${it.cause}: ${it.total}`);
    const column = el("div", stack);
    column.title = [`${label(start)}: ${count(total, "incident")}`, ...lines].join("\n");
    return column;
  });

  const unit = step === HOUR ? "hour" : days === 1 ? "day" : `${days} days`;
  const caption = `New incidents per ${unit}. The most were ${number(peak.total)}, on ${label(peak.start)}.`;
  const ticks = [from, (from + to) / 2, to].map((time) => el("span", label(time)));
  const plot = el(
    "div.plot",
    el("div.y", ...[top, top / 2, 0].map((value) => el("span", number(value)))),
    el("div.columns", ...stacks),
    el("div.x", ...ticks),
  );
  plot.ariaHidden = "true";
  return el("figure", el("figcaption.faint", caption), plot);
}

/**
 * A round number from `peak` up, whose half is whole.
 * @param {number} peak
 */
function axisTop(peak) {
  const unit = 2 * 10 ** Math.floor(Math.log10(Math.max(1, peak / 3)));
  return Math.max(1, Math.ceil(peak / unit)) * unit;
}
