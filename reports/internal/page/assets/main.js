// The address says what is shown: "#" is the overview, "#run/SLUG" a run, "#run/SLUG/N" one of its events.

const report = JSON.parse(document.getElementById("data").textContent);
const view = document.getElementById("view");

// keys holds the shortcuts of the view that is showing.
let keys = {};

function start() {
  document.getElementById("outcome").classList.add(report.outcome.toLowerCase().replace(" ", "-"));
  document.getElementById("theme").addEventListener("click", switchTheme);
  document.getElementById("help").addEventListener("click", showKeys);
  addEventListener("hashchange", route);
  addEventListener("keydown", onKey);
  route();
}

function route() {
  const [kind, slug, event] = location.hash.slice(1).split("/");
  const run = kind === "run" && report.runs.find((run) => run.slug === slug);
  scrollTo(0, 0);
  document.title = (run ? run.name : report.outcome) + " · Righting";
  keys = run ? showRun(run, event === undefined ? undefined : Number(event)) : showOverview(kind === "run");
}

function runLink(run) {
  return "#run/" + run.slug;
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || document.getElementById("keys").open) return;
  if (event.target.matches?.("input")) {
    if (event.key === "Escape" || event.key === "Enter") view.focus({ preventScroll: true });
    return;
  }
  const action = { t: switchTheme, "?": showKeys, "/": () => view.querySelector("input")?.focus(), ...keys }[event.key];
  if (action) {
    event.preventDefault();
    action();
  }
}

function showKeys() {
  document.getElementById("keys").showModal();
}

function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
}
