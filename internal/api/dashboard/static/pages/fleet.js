import { keepFresh, read } from "../api.js";
import { addressOf, ago, badge, el, link, muted, onSubmit, show, table } from "../dom.js";

const tiles = [["", "Minions"], ["connected", "Connected"], ["failing", "Failing"], ["drifting", "Drifting"], ["unseen", "Not seen"]];

function drawTiles(answer, query) {
  return el("div", { class: "tiles" }, tiles.map(([condition, title]) => {
    const count = condition ? (answer.counts[condition] ?? 0) : answer.total;
    const looks = { class: `card tile ${count ? condition : ""}`, "aria-current": condition === (query.show ?? "") && "true" };
    return link([el("strong", {}, count.toLocaleString()), title], "fleet", { q: query.q, show: condition }, looks);
  }));
}

const rowOf = ({ id, conditions, os, address, seen, highstate }) => [
  link(id, "minion", { id }),
  conditions.map((condition) => badge(condition)),
  os,
  address,
  highstate ? [link(ago(highstate.time), "job", { jid: highstate.jid, minion: id }), highstate.dry && muted(" dry run")] : muted("none"),
  conditions.includes("connected") ? "now" : ago(seen),
];

const drawPager = ({ page, pages }, query) =>
  pages > 1 && el("p", { class: "pager" },
    page > 1 && link("← Previous", "fleet", { ...query, page: page - 1 }),
    muted(`Page ${page} of ${pages}`),
    page < pages && link("Next →", "fleet", { ...query, page: page + 1 }));

export async function fleet(root, query, signal) {
  const results = el("div");
  const search = ({ q }) => location.assign(addressOf("fleet", { q, show: query.show }));
  show(root,
    el("div", { class: "heading" },
      el("h1", {}, "Fleet"),
      el("form", { role: "search", submit: onSubmit(search) },
        el("input", { name: "q", type: "search", value: query.q, "aria-label": "Target", placeholder: "Target, such as web* and G@os:Debian" }),
        el("button", {}, "Search")),
      link("Run on this target", "run", { tgt: query.q ?? "*" }, { class: "button" })),
    results);
  await keepFresh(signal, async () => {
    const answer = await read("fleet", query, signal);
    const headings = ["Minion", "Condition", "System", "Address", "Last highstate", "Seen"];
    show(results, drawTiles(answer, query), table(headings, answer.minions.map(rowOf), "No minion matches."), drawPager(answer, query));
  }, 10);
}
