// Elements, and values as words. Text only ever enters the page as a text node.

/** @import { Standing } from "./report.d.ts" */
/** @typedef {Node | string | false | null | undefined} Child */

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;

/** @type {Record<Standing, string>} The most urgent first. */
export const STANDINGS = {
  Troubled: "In trouble",
  Pending: "Pending",
  Terminating: "Terminating",
  Ready: "Ready",
  Hibernated: "Hibernated",
  Gone: "Deleted",
};

/**
 * @param {string} selector A tag with any classes, such as `p.faint`.
 * @param {Child[]} children
 */
export function el(selector, ...children) {
  const [tag = "", ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.flatMap((child) => child || []));
  return element;
}

/**
 * @param {string} classes
 * @param {() => void} action
 * @param {Child[]} children
 */
export function button(classes, action, ...children) {
  const element = el(`button.${classes}`, ...children);
  element.addEventListener("click", action);
  return element;
}

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no #${id}`);
  return element;
}

/** @param {Standing} standing */
export function badge(standing) {
  return el(`span.badge.${standing}`, STANDINGS[standing]);
}

/**
 * A bar whose parts share its length by weight.
 * @param {[className: string, weight: number][]} parts
 */
export function bar(parts) {
  const segments = parts.flatMap(([className, weight]) => {
    const segment = el(`i.${className}`);
    segment.style.flexGrow = String(weight);
    return weight > 0 ? [segment] : [];
  });
  return el("span.bar", ...segments);
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} key
 * @returns {[string, T[]][]} The largest group first.
 */
export function groups(items, key) {
  return [...Map.groupBy(items, key)].sort(([, a], [, b]) => b.length - a.length);
}

/** @param {{namespace: string, name: string}} cluster */
export function keyOf({ namespace, name }) {
  return `${namespace}/${name}`;
}

const NUMBER = new Intl.NumberFormat("en");
const DATE = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });

/** @param {number} value */
export function number(value) {
  return NUMBER.format(value);
}

/**
 * @param {number} value
 * @param {string} noun
 */
export function count(value, noun) {
  return `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** @param {string | number} time */
export function day(time) {
  return DATE.format(new Date(time));
}

/** @param {string | number} time */
export function date(time) {
  return `${day(time)} ${new Date(time).getUTCFullYear()}`;
}

/** @param {string | number} time */
export function moment(time) {
  return `${day(time)}, ${new Date(time).toISOString().slice(11, 16)}`;
}

/** @param {number} seconds */
export function duration(seconds) {
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (minutes < 1) return `${Math.max(0, Math.floor(seconds))} s`;
  if (hours < 1) return `${minutes} min`;
  if (hours < 10 && minutes % 60 > 0) return `${hours} h ${minutes % 60} min`;
  return hours < 48 ? `${hours} h` : `${Math.floor(hours / 24)} days`;
}
