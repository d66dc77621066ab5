import { read } from "../api.js";
import { ago, badge, badges, el, empty, link, muted, section, show, table } from "../dom.js";
import { drawFindings, follow } from "./job.js";
import { drawJobs } from "./jobs.js";

function asText(grain) {
  if (Array.isArray(grain)) return grain.map(asText).join(", ");
  return typeof grain === "string" ? grain : JSON.stringify(grain);
}

function drawGrains(grains) {
  if (!grains) return empty("You may not run grains.items on this minion.");
  const rows = Object.keys(grains).sort().map((name) => [name, asText(grains[name])]);
  const list = el("div", { class: "grains" });
  const draw = (wanted) => {
    const found = rows.filter((row) => row.join(" ").toLowerCase().includes(wanted.toLowerCase()));
    show(list, table(["Grain", "Value"], found.map(([name, text]) => [name, el("code", {}, text)]), "No grain matches."));
  };
  draw("");
  return [el("input", { type: "search", placeholder: "Filter", "aria-label": "Filter the grains", input: (event) => draw(event.target.value) }), list];
}

export async function minion(root, { id }, signal) {
  const [about, history] = await Promise.all([read("minion", { id }, signal), read("jobs", { minion: id }, signal)]);
  const highstate = el("div", { class: "nested" }, !about.highstate && empty("It has run no highstate."));
  const drift = (about.drift ?? []).map((state) => [[state.id, " ", muted(state.function)], ago(state.since)]);
  show(root,
    el("div", { class: "heading" },
      el("h1", {}, id, " ", about.conditions.map((condition) => badge(condition))),
      link("Run on this", "run", { tgt: `L@${id}` }, { class: "button" })),
    el("p", { class: "muted" }, about.os && `${about.os} · `, about.conditions.includes("connected") ? about.address : ["last seen ", ago(about.seen)]),
    el("div", { class: "columns" },
      el("div", {},
        section("Last highstate", highstate),
        drift.length > 0 && section("Drift", table(["State", "Differs since"], drift)),
        section("History", drawJobs(history, id))),
      section("Grains", drawGrains(about.grains))));
  if (!about.highstate) return;
  const { jid, time, dry } = about.highstate;
  const toJob = link([dry ? "A dry run, " : "Applied ", ago(time)], "job", { jid, minion: id });
  const draw = (summary) =>
    show(highstate, el("p", {}, toJob, " ", badges(summary.minions[0].states)), drawFindings(summary));
  await follow({ jid, minion: id }, signal, draw).catch((error) => show(highstate, empty(error.message)));
}
