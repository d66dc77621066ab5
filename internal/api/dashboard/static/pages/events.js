import { stream } from "../api.js";
import { addressOf, el, muted, show } from "../dom.js";

const mostEvents = 300;

function drawEvent({ tag, data }) {
  const about = [data.fun, data.act, data.id, data.user].filter((part) => typeof part === "string").join(" · ");
  const body = el("pre");
  return el("details", { class: "event", toggle: () => show(body, JSON.stringify(data, null, 2)) },
    el("summary", {}, muted(new Date().toLocaleTimeString()), el("code", {}, tag), muted(about)), body);
}

export async function events(root, query, signal) {
  const list = el("div", { class: "card events" });
  const filter = el("input", { type: "search", value: query.tag, placeholder: "Only tags that hold this text", "aria-label": "Tag" });
  const pause = el("input", { type: "checkbox" });
  filter.addEventListener("input", () => {
    history.replaceState(null, "", addressOf("events", { tag: filter.value }));
    for (const item of list.children) item.hidden = !item.querySelector("code").textContent.includes(filter.value);
  });
  show(root, el("div", { class: "heading" }, el("h1", {}, "Events"), filter, el("label", { class: "inline" }, pause, "Pause")), list);
  for await (const event of stream("../events", signal)) {
    if (pause.checked || !event.tag.includes(filter.value)) continue;
    list.prepend(drawEvent(event));
    if (list.children.length > mostEvents) list.lastChild.remove();
  }
  throw new Error("The stream of events has ended. Reload the page.");
}
