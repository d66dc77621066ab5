// Picks the page that the address names, and holds what all pages share: the session, the theme and the keys.

import { post, read } from "./api.js";
import { complain, el, empty } from "./dom.js";
import { events } from "./pages/events.js";
import { fleet } from "./pages/fleet.js";
import { job } from "./pages/job.js";
import { jobs } from "./pages/jobs.js";
import { keys } from "./pages/keys.js";
import { login } from "./pages/login.js";
import { minion } from "./pages/minion.js";
import { run } from "./pages/run.js";

const pages = new Map(Object.entries({ events, fleet, job, jobs, keys, minion, run }));
const parents = new Map([["job", "jobs"], ["minion", "fleet"]]);
const main = document.querySelector("main");
let visit = new AbortController();

async function findUser() {
  try {
    return (await read("session")).user;
  } catch (error) {
    if (error.status !== 401) throw error;
    return "";
  }
}

async function navigate() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [, name, query] = location.hash.match(/^#\/(\w+)\??(.*)/) ?? [null, "fleet", ""];
  const user = await findUser();
  if (signal.aborted) return;
  complain("");
  document.body.classList.toggle("known", Boolean(user));
  document.getElementById("user").textContent = user;
  const currentTab = `#/${parents.get(name) ?? name}`;
  for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.hash === currentTab ? "page" : null;
  const root = el("div");
  main.replaceChildren(root);
  main.focus({ preventScroll: true });
  document.title = `${user ? name[0].toUpperCase() + name.slice(1) : "Log in"} · Brine`;
  if (!user) await login(root, navigate);
  else if (pages.has(name)) await pages.get(name)(root, Object.fromEntries(new URLSearchParams(query)), signal);
  else root.append(empty("There is no such page."));
}

// The API answers 401 both when a session has ended and when a grant is lacking.
addEventListener("unhandledrejection", async (event) => {
  event.preventDefault();
  if (event.reason.name === "AbortError") return;
  complain(event.reason.message);
  if (event.reason.status === 401 && document.body.classList.contains("known") && !(await findUser())) navigate();
});

function moveThroughRows(step) {
  const rows = [...main.querySelectorAll("tbody tr, details.event")].map((row) => row.querySelector("a, button, summary")).filter(Boolean);
  rows[Math.max(0, rows.indexOf(document.activeElement) + step)]?.focus();
}

let previousKey = "";
addEventListener("keydown", (event) => {
  if (event.key === "Escape") main.focus({ preventScroll: true });
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select")) return;
  const tab = previousKey === "g" && [...document.querySelectorAll("nav a")].find((a) => a.dataset.key === event.key);
  previousKey = event.key;
  if (tab) tab.click();
  else if (event.key === "j" || event.key === "k") moveThroughRows(event.key === "j" ? 1 : -1);
  else if (event.key === "/") main.querySelector("input")?.focus();
  else return;
  event.preventDefault();
});

const theme = document.documentElement.dataset;
theme.theme = localStorage.getItem("theme") ?? "";
document.getElementById("theme").addEventListener("click", () => {
  const isDark = theme.theme ? theme.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  theme.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", theme.theme);
});
document.getElementById("logout").addEventListener("click", () => post("../logout", {}).then(navigate));
addEventListener("hashchange", navigate);
navigate();
