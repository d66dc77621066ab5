// Draws a requisite graph. An arrow leads from a state to one that waits for it.

import { el, empty, outcomes, plural, svg } from "./dom.js";

const box = { width: 250, height: 44 };
const step = { x: 330, y: 58 };
const mostNodes = 300;

const shorten = (text, longest) => (text.length > longest ? `…${text.slice(1 - longest)}` : text);

// place puts each node one column after the last of those that it waits for.
function place(numbers, edges) {
  const arriving = Map.groupBy(edges, (edge) => edge.to);
  const columns = new Map();
  const columnOf = (number) => {
    if (!columns.has(number)) {
      columns.set(number, 0); // which also ends a cycle
      columns.set(number, Math.max(0, ...(arriving.get(number) ?? []).map((edge) => columnOf(edge.from) + 1)));
    }
    return columns.get(number);
  };
  const heights = [];
  return new Map(numbers.map((number) => {
    const column = columnOf(number);
    heights[column] = (heights[column] ?? 0) + 1;
    return [number, { x: column * step.x + 1, y: (heights[column] - 1) * step.y + 1 }];
  }));
}

function arrow(from, to, requisite) {
  const [x1, y1, x2, y2] = [from.x + box.width, from.y + box.height / 2, to.x, to.y + box.height / 2];
  return svg("g", { class: "edge" },
    svg("path", { d: `M${x1} ${y1}C${x1 + 40} ${y1} ${x2 - 40} ${y2} ${x2} ${y2}m-6 -4l6 4l-6 4` }),
    requisite !== "require" && svg("text", { x: x1 + 6, y: y1 - 5 }, requisite));
}

const drawNode = (node, corner) =>
  svg("g", { class: `node ${node.outcome}`, transform: `translate(${corner.x} ${corner.y})` },
    svg("title", {}, `${node.id} in ${node.sls}: ${node.outcome}`),
    svg("rect", { ...box, rx: 6 }),
    svg("text", { x: 10, y: 18 }, shorten(node.id, 30)),
    svg("text", { x: 10, y: 35, class: "kind" }, shorten(`${node.function} · ${node.outcome}`, 38)));

export function drawGraph({ nodes, edges }) {
  const urgency = (number) => outcomes.indexOf(nodes[number].outcome);
  const ran = edges.filter((edge) => nodes[edge.from].outcome && nodes[edge.to].outcome);
  const linked = [...new Set(ran.flatMap((edge) => [edge.from, edge.to]))];
  if (linked.length === 0) return empty("No state of this run has a requisite.");
  const drawn = new Set(linked.toSorted((a, b) => urgency(a) - urgency(b)).slice(0, mostNodes));
  const arrows = ran.filter((edge) => drawn.has(edge.from) && drawn.has(edge.to));
  const corners = place([...drawn].sort((a, b) => a - b), arrows);
  const extent = (axis) => Math.max(...[...corners.values()].map((corner) => corner[axis])) + 1;
  return [
    el("div", { class: "card graph", tabindex: 0 },
      svg("svg", { width: extent("x") + box.width, height: extent("y") + box.height, role: "img", "aria-label": "Requisite graph" },
        arrows.map((edge) => arrow(corners.get(edge.from), corners.get(edge.to), edge.requisite)),
        [...corners].map(([number, corner]) => drawNode(nodes[number], corner)))),
    linked.length > drawn.size && el("p", { class: "muted" }, `${plural(linked.length - drawn.size, "more state")} left out; brine graph draws them all.`),
  ];
}
