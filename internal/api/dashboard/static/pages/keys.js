import { keepFresh, read, run } from "../api.js";
import { complain, el, link, plural, section, show, table } from "../dom.js";

const mostRows = 500;

export async function keys(root, _, signal) {
  const results = el("div");
  const outcome = el("p", { role: "status" });
  let drawn = "";

  // The key is named exactly, so that an id such as "*" cannot stand for others.
  async function change({ id, status }, act) {
    complain("");
    const { data } = await run({ client: "wheel", fun: `key.${act}`, match: { [status]: [id] } });
    if (!data.success) throw new Error(data.return);
    if (act !== "delete" && Object.keys(data.return).length === 0) {
      await draw();
      throw new Error(`The key of ${id} is no longer pending, so nothing was done.`);
    }
    if (act === "accept") show(outcome, "Accepted ", link(id, "minion", { id }), ".");
    else show(outcome, `${act === "reject" ? "Rejected" : "Deleted"} ${id}.`);
    await draw();
  }

  function drawButton(key, act) {
    const attributes = { class: act === "accept" && "primary", "aria-label": `${act} ${key.id}`, click: () => change(key, act) };
    return el("button", attributes, act[0].toUpperCase() + act.slice(1));
  }

  function drawKeys(title, found, acts, ifEmpty) {
    const rows = found.slice(0, mostRows).map((key) => [
      key.id,
      el("code", {}, key.fingerprint),
      el("div", { class: "actions" }, acts.map((act) => drawButton(key, act))),
    ]);
    return section(title,
      table(["Minion", "Fingerprint", ""], rows, ifEmpty),
      found.length > mostRows && el("p", { class: "muted" }, plural(found.length - mostRows, "more key")));
  }

  async function draw() {
    const answer = await read("keys", {}, signal);
    if (drawn === JSON.stringify(answer)) return; // which leaves the focus on its button
    drawn = JSON.stringify(answer);
    const having = (status) => answer.keys.filter((key) => key.status === status);
    show(results,
      drawKeys("Pending", having("minions_pre"), ["accept", "reject"], "No key is waiting."),
      drawKeys("Denied", having("minions_denied"), ["delete"], "No machine has claimed another's id."),
      drawKeys("Rejected", having("minions_rejected"), ["delete"], "No key is rejected."));
  }

  show(root,
    el("div", { class: "heading" }, el("h1", {}, "Keys")),
    el("p", { class: "muted" },
      "Before you accept a key, compare its fingerprint with what ", el("code", {}, "salt-call --local key.finger"), " prints on the minion."),
    outcome, results);
  await keepFresh(signal, draw, 3);
}
