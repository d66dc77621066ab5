import { keepFresh, read } from "../api.js";
import { ago, badges, el, link, muted, show, table } from "../dom.js";

export function drawJobs({ jobs: listed, next }, minion) {
  const rows = listed.map((job) => [
    [link(job.function, "job", { jid: job.jid, minion }), " ", muted(job.arguments)],
    el("code", {}, job.target),
    badges(job.counts),
    job.user,
    ago(job.time),
  ]);
  return [
    table(["Job", "Target", "Outcome", "User", "Began"], rows, "There is no job that you may see."),
    next && el("p", { class: "pager" }, link("Older →", "jobs", { before: next, minion })),
  ];
}

export async function jobs(root, query, signal) {
  const results = el("div");
  show(root, el("div", { class: "heading" }, el("h1", {}, query.minion ? `Jobs of ${query.minion}` : "Jobs")), results);
  await keepFresh(signal, async () => show(results, drawJobs(await read("jobs", query, signal), query.minion)));
}
