import { read, stream } from "../api.js";
import { ago, badge, badges, el, empty, link, muted, outcomes, plural, queryOf, section, show, table } from "../dom.js";
import { drawGraph } from "../graph.js";

const lineKinds = { "+": "added", "-": "removed", "@": "muted" };

function drawDiff(diff) {
  const lines = diff.replace(/^--- ?\n\+\+\+ ?\n/, "").trimEnd().split("\n"); // without a heading that names no file
  return el("pre", {}, lines.map((line) => el("span", { class: `line ${lineKinds[line[0]] ?? ""}` }, line, "\n")));
}

function drawGroup(group, jid) {
  const names = group.minions.toSorted().map((minion) => link(minion, "job", { jid, minion }));
  return el("article", { class: `card finding ${group.outcome}` },
    el("div", { class: "title" },
      badge(group.outcome),
      group.id && [el("strong", {}, group.id), muted(group.function, group.sls && ` in ${group.sls}`)],
      el("span", { class: "names" },
        group.count > 1 && muted(`${plural(group.count, "minion")}:`),
        names,
        group.count > names.length && muted("…"))),
    group.comment && el("p", {}, group.comment),
    group.diff && drawDiff(group.diff),
    group.details && el("pre", {}, group.details));
}

export function drawFindings({ jid, groups, leftOut }) {
  const parts = [["Failures", ["failed", "missing", "blocked"]], ["Changes", ["pending", "changed"]], ["Returns", ["succeeded"]]];
  return [
    parts.map(([title, wanted]) => {
      const found = groups.filter((group) => wanted.includes(group.outcome));
      return found.length > 0 && section(title, found.map((group) => drawGroup(group, jid)));
    }),
    leftOut > 0 && el("p", { class: "muted" }, `${plural(leftOut, "more finding")} left out. Open a minion to see its own.`),
  ];
}

export function drawBar({ counts }) {
  return el("div", { class: "bar" }, outcomes.filter((outcome) => counts[outcome]).map((outcome) => {
    const part = el("span", { class: outcome });
    part.style.flexGrow = counts[outcome];
    return part;
  }));
}

const drawProgress = ({ done, total, state }) => [el("progress", { value: done, max: total }), muted(` ${done}/${total} ${state}`)];

function drawMinions({ jid, minions, total }) {
  const rows = minions.map(({ id, outcome, states, progress }) => [
    link(id, "job", { jid, minion: id }),
    badge(outcome),
    progress ? drawProgress(progress) : badges(states),
  ]);
  return section("Minions",
    table(["Minion", "Outcome", "States"], rows, "The job was not for this minion."),
    total > rows.length && el("p", { class: "muted" }, `${plural(total - rows.length, "more minion")}, in no worse a condition than the last of these.`));
}

const duration = (milliseconds) => (milliseconds < 1000 ? `${milliseconds.toFixed(1)} ms` : `${(milliseconds / 1000).toFixed(1)} s`);

function drawSlowest({ slowest }) {
  const rows = slowest.map((state) => [[state.id, " ", muted(state.function)], state.minion, duration(state.milliseconds)]);
  return rows.length > 0 && section("Slowest states", table(["State", "Slowest on", "Time"], rows));
}

export const drawDetails = (summary) => [drawFindings(summary), el("div", { class: "columns" }, drawMinions(summary), drawSlowest(summary))];

// follow draws a job each time that it changes, and returns its last summary.
export async function follow(query, signal, draw) {
  for await (const summary of stream(`api/job${queryOf(query)}`, signal)) {
    draw(summary);
    if (summary.done) return summary;
  }
  throw new Error("The job is no longer being followed. Reload the page.");
}

const drawHeading = (summary, minion) => [
  el("div", { class: "heading" },
    el("h1", {}, summary.function, " ", muted(summary.arguments)),
    el("span", { role: "status" }, badges(summary.counts))),
  el("p", { class: "muted" },
    "On ", el("code", {}, summary.target), ` by ${summary.user}, `, ago(summary.time), ` · ${summary.jid}`,
    minion && [" · only ", link(minion, "minion", { id: minion }), " is shown · ", link("show all", "job", { jid: summary.jid })]),
  drawBar(summary),
];

export async function job(root, query, signal) {
  const last = await follow(query, signal, (summary) => show(root, drawHeading(summary, query.minion), drawDetails(summary)));
  const minion = last.minions.find(({ states }) => Object.keys(states).length > 0)?.id;
  if (!last.hasGraph || !minion) return;
  const picture = el("div", {}, empty("Compiling…"));
  root.append(section(`Requisites on ${minion}`, picture));
  show(picture, await read("graph", { jid: last.jid, minion }, signal).then(drawGraph, (error) => empty(error.message)));
}
