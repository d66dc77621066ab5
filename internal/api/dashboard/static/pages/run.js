// A link to this page only fills in the form. Nothing runs until a button is pressed.

import { post, run as runChunk } from "../api.js";
import { addressOf, badges, complain, el, empty, field, link, muted, onSubmit, plural, section, show } from "../dom.js";
import { drawBar, drawDetails, follow } from "./job.js";

const haveDryRun = ["state.apply", "state.highstate", "state.sls", "state.sls_id", "state.single", "state.top"];
const mostNames = 200;
const argumentsHint = "Such as an SLS file, or saltenv=prod. None applies the highstate.";

function chunkOf({ tgt, fun, arg }, ...more) {
  const words = [...arg.split(/\r?\n/).filter((line) => line.trim()), ...more];
  const kind = /[\s@]/.test(tgt) ? "compound" : "glob";
  const chunk = new URLSearchParams({ client: "local_async", tgt, tgt_type: kind, fun });
  for (const word of words) chunk.append("arg", word);
  return chunk;
}

const preview = (job) => post("api/preview", chunkOf(job));

function drawPreview({ minions, down }) {
  if (minions.length === 0) return empty("No minion matches the target.");
  const names = minions.slice(0, mostNames).map((id) => el("span", { class: `badge ${down.includes(id) ? "unseen" : "connected"}` }, id));
  return section(`${plural(minions.length, "minion")}${down.length ? `, of which ${down.length} not connected` : ""}`,
    el("p", {}, names, minions.length > mostNames && muted("…")));
}

const drawDryRun = (summary) => [
  el("div", { class: "heading" },
    el("h2", {}, link("Dry run", "job", { jid: summary.jid })),
    el("span", { role: "status" }, badges(summary.counts))),
  drawBar(summary),
  drawDetails(summary),
];

export function run(root, query, signal) {
  const previewed = el("div");
  const rehearsed = el("div");
  let plan = null; // the job as it was previewed, with its minions

  function setPlan(next) {
    plan = next;
    const canRehearse = haveDryRun.includes(plan?.job.fun);
    dryRunButton.disabled = !canRehearse;
    applyButton.disabled = !plan || (canRehearse && !plan.isRehearsed);
  }

  function reset() {
    setPlan(null);
    show(previewed);
    show(rehearsed);
  }

  async function showPreview(job) {
    history.replaceState(null, "", addressOf("run", job));
    reset();
    const selected = await preview(job);
    if (JSON.stringify(job) !== JSON.stringify(Object.fromEntries(new FormData(form)))) return; // edited meanwhile
    show(previewed, drawPreview(selected));
    if (selected.minions.length > 0) setPlan({ job, minions: selected.minions });
  }

  async function send(current, ...more) {
    complain("");
    dryRunButton.disabled = applyButton.disabled = true;
    if (String((await preview(current.job)).minions) !== String(current.minions)) {
      await showPreview(current.job);
      throw new Error("The target now selects other minions, so nothing was sent. These are the new ones.");
    }
    return (await runChunk(chunkOf(current.job, ...more))).jid;
  }

  async function dryRun() {
    const current = plan;
    const jid = await send(current, "test=True");
    await follow({ jid }, signal, (summary) => {
      if (plan === current) show(rehearsed, drawDryRun(summary));
    });
    current.isRehearsed = true;
  }

  const apply = async () => location.assign(addressOf("job", { jid: await send(plan) }));
  const step = (id, title, act) => el("button", { id, type: "button", disabled: true, click: () => act().finally(() => setPlan(plan)) }, title);
  const dryRunButton = step("dry-run", "2. Dry run", dryRun);
  const applyButton = step("apply", "3. Apply", apply);
  applyButton.classList.add("primary");
  const form = el("form", { class: "card run", submit: onSubmit(showPreview), input: reset },
    field("Target", el("input", { name: "tgt", value: query.tgt, required: true, placeholder: "web* and G@os:Debian" })),
    field("Function", el("input", { name: "fun", value: query.fun ?? "state.apply", required: true })),
    field("Arguments, one a line", el("textarea", { name: "arg", rows: 2, placeholder: argumentsHint }, query.arg)),
    el("div", { class: "actions" },
      el("button", { id: "preview" }, "1. Preview"), dryRunButton, applyButton,
      muted("Only state functions have a dry run.")));
  show(root, el("div", { class: "heading" }, el("h1", {}, "Run a job")), form, previewed, rehearsed);
}
