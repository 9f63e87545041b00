// The script, with the lines that wait or failed marked, and the plan as a graph.
import { el, region } from "./dom.js";

const rowHeight = 46; // as .graph li in run.css
const gutter = 56;
const indent = 18;

const script = ({ text, marks }) =>
  el("ol.script", {}, text.replace(/\n$/, "").split("\n").map((line, i) =>
    el("li", { "data-status": marks[i + 1] }, el("code", {}, line), marks[i + 1] && el("span.mark", {}, marks[i + 1]))));

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children);
  return node;
}

// Steps stand in document order, so every edge is an arc down the left side.
function graph({ nodes, marks }) {
  const x = (i) => gutter + nodes[i].depth * indent;
  const y = (i) => (i + 0.5) * rowHeight;
  const arc = (from, to, kind) => {
    const bend = Math.min(x(from), x(to)) - Math.min(gutter + 8, 8 + 12 * (to - from));
    return svg("path", { class: kind, d: `M${x(from)} ${y(from)}C${bend} ${y(from)} ${bend} ${y(to)} ${x(to)} ${y(to)}` });
  };
  const edges = nodes.flatMap((node, i) => [
    ...(node.uses ?? []).map((from) => arc(from, i, "uses")),
    ...(node.after ?? []).map((from) => arc(from, i, "after")),
  ]);
  const dots = nodes.map((node, i) => svg("circle", { class: node.kind, cx: x(i), cy: y(i), r: 4.5 }));
  const items = nodes.map((node, i) => {
    const needs = [...(node.uses ?? []), ...(node.after ?? [])].map((from) => nodes[from].name);
    const item = el("li", { "data-kind": node.kind, "data-status": node.kind === "call" && marks[node.line] },
      el("span", { title: node.detail }, el("b", {}, node.name), el("code", {}, node.detail)),
      needs.length && el("span.unseen", {}, `waits for ${needs.join(", ")}`));
    item.style.paddingLeft = `${x(i) + 14}px`;
    return item;
  });
  return el("div.graph", {}, svg("svg", { "aria-hidden": true, height: nodes.length * rowHeight }, ...edges, ...dots), el("ol", {}, items));
}

function marksOf({ questions, error }) {
  const marks = Object.fromEntries(questions.map(({ line }) => [line, "waiting"]));
  if (error?.line) marks[error.line] = "failed";
  return marks;
}

export function sourceView() {
  const panes = { Script: region("div", script), Plan: region("div", graph) };
  const frame = el("div.pane", { tabindex: 0, role: "region" });
  const tabs = Object.keys(panes).map((name) => el("button", { onclick: () => choose(name) }, name));
  let marked;

  function choose(name) {
    for (const tab of tabs) tab.setAttribute("aria-pressed", tab.textContent === name);
    frame.setAttribute("aria-label", name);
    frame.replaceChildren(panes[name].node);
  }

  function update(story) {
    const marks = marksOf(story);
    panes.Script.update(story.script && { text: story.script, marks });
    panes.Plan.update({ nodes: story.graph, marks });
    tabs[0].hidden = !story.script;
    if (!frame.hasChildNodes()) choose(story.script ? "Script" : "Plan");
    const line = frame.querySelector("[data-status]");
    if (line && line !== marked) frame.scrollTop = line.offsetTop - frame.clientHeight / 2;
    marked = line;
  }
  return { node: el("section.card.flush", {}, el("header", {}, el("div.tabs", {}, tabs)), frame), update };
}
