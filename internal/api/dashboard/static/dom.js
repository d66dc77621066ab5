// The pieces that pages are made of. Text only ever becomes a text node.

function fill(element, attributes, children) {
  for (const [name, setting] of Object.entries(attributes)) {
    if (typeof setting === "function") element.addEventListener(name, setting);
    else if (setting === true) element.setAttribute(name, "");
    else if (setting !== false && setting != null) element.setAttribute(name, setting);
  }
  show(element, children);
  return element;
}

export const el = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// show replaces an element's content, and keeps the focus on a link that is still there.
export function show(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement.getAttribute("href");
  element.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  if (focused) [...element.querySelectorAll("a")].find((a) => a.getAttribute("href") === focused)?.focus({ preventScroll: true });
}

export function queryOf(parameters) {
  const text = String(new URLSearchParams(Object.entries(parameters).filter(([, setting]) => setting)));
  return text && `?${text}`;
}

// All that a page shows follows from its address, so any can be shared.
export const addressOf = (page, parameters = {}) => `#/${page}${queryOf(parameters)}`;

export const link = (text, page, parameters, attributes = {}) => el("a", { href: addressOf(page, parameters), ...attributes }, text);

export const muted = (...text) => el("span", { class: "muted" }, text);

export const empty = (...text) => el("p", { class: "empty" }, text);

export const section = (title, ...content) => el("section", {}, el("h2", {}, title), content);

export const field = (label, input) => el("label", {}, el("span", {}, label), input);

export const plural = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

const wordings = { unseen: "not seen", missing: "no return", pending: "would change" };

export const badge = (kind, count) =>
  el("span", { class: `badge ${kind}` }, count ? `${count.toLocaleString()} ` : "", wordings[kind] ?? kind);

export const outcomes = ["failed", "missing", "running", "blocked", "pending", "changed", "succeeded"];

export const badges = (counts) => outcomes.filter((outcome) => counts[outcome]).map((outcome) => badge(outcome, counts[outcome]));

export function table(headings, rows, ifEmpty) {
  if (rows.length === 0) return empty(ifEmpty);
  const head = el("tr", {}, headings.map((heading) => el("th", { scope: "col" }, heading)));
  const body = rows.map((cells) => el("tr", {}, cells.map((cell) => el("td", {}, cell))));
  return el("div", { class: "card" }, el("table", {}, el("thead", {}, head), el("tbody", {}, body)));
}

export function ago(milliseconds) {
  if (!milliseconds) return muted("never");
  const seconds = (Date.now() - milliseconds) / 1000;
  const units = [["day", 86400], ["hour", 3600], ["minute", 60]];
  const [unit, size] = units.find(([, length]) => seconds >= length) ?? [];
  const text = unit ? `${plural(Math.floor(seconds / size), unit)} ago` : "just now";
  const date = new Date(milliseconds);
  return el("time", { datetime: date.toISOString(), title: date.toLocaleString() }, text);
}

export function complain(text) {
  const problem = document.getElementById("problem");
  problem.textContent = text;
  problem.hidden = !text;
}

export const onSubmit = (act) => (event) => {
  event.preventDefault();
  complain("");
  return act(Object.fromEntries(new FormData(event.target)));
};
