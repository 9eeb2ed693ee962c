// A run's trace: the timeline, the list of events and the detail of one, which share a selection.

// The sorts of event that can be hidden, and whether each is showing.
const showing = { Logs: true, Reads: false, "Stand-ins": true, "Events and leases": false };

function sortOf(e) {
  if (e.type === "log") return "Logs";
  if (e.type !== "request" || e.fault) return "";
  if (e.kind === "Event" || e.kind === "Lease") return "Events and leases";
  if (!e.write && !e.refused && e.kind) return "Reads";
  return e.role === "standIn" ? "Stand-ins" : "";
}

// look names the style of an event, in the timeline and in the list.
function look(e) {
  if (e.type !== "request") return e.type === "faultEnd" ? "fault" : e.type;
  if (e.fault) return "fault";
  if (e.refused) return "refused";
  return e.write ? "write" : "read";
}

function prepare(events) {
  const restarted = new Set(events.filter((e) => e.life > 1).map((e) => e.actor));
  const manyClusters = new Set(events.filter((e) => e.kind).map((e) => e.target)).size > 1;
  events.forEach((e, index) => {
    e.index = index;
    e.seconds = e.at / 1e9;
    e.who = { step: "step", goal: "goal", fault: "fault", faultEnd: "fault" }[e.type] ?? (e.actor ?? "") + (restarted.has(e.actor) && e.life ? "#" + e.life : "");
    e.what = e.action ? e.action + (manyClusters && e.kind ? " in " + e.target : "") : ({ goal: "met: ", faultEnd: "over: " }[e.type] ?? "") + (e.text ?? "");
  });
}

// opening is the event to show first: in a failure, the last change that a controller made.
function opening(run, events) {
  const changes = events.filter((e) => e.write && e.object && !e.role && !sortOf(e) && e.result !== "no change");
  const stuck = (run.failure?.objects ?? []).map((object) => object.name).join(" ");
  if (run.failure) return changes.findLast((e) => stuck.includes(e.kind) && stuck.includes(e.name + '"')) ?? changes.at(-1) ?? events.at(-1);
  return events.find((e) => e.fault) ?? changes.at(-1) ?? events[0];
}

function showTrace(parent, run, { events, dropped }, eventIndex) {
  prepare(events);
  const chart = h("div", { class: "panel chart" });
  const list = h("div", { id: "events", class: "panel events", role: "listbox", "aria-label": "Events", tabindex: 0 });
  const detail = h("div", { id: "detail", class: "panel detail", "aria-live": "polite" });
  let selected = events[eventIndex] ?? opening(run, events);
  let query = "", toScale = false, shown = [], timeline;

  function drawChart() {
    timeline = drawTimeline({ run, events, shown, toScale, width: chart.clientWidth, onPick: pick });
    put(chart, timeline.element, timelineLegend());
    timeline.mark(selected);
  }
  function refresh() {
    const matches = matcher(query);
    shown = events.filter((e) => (showing[sortOf(e)] ?? true) && matches(`${e.who} ${e.what} ${e.result ?? ""}`));
    put(list, shown.length > 0 ? shown.map((e) => eventRow(e, pick)) : h("p", { class: "empty" }, "No event matches the filter."));
    drawChart();
    select(selected);
  }
  function select(e) {
    selected = e;
    list.querySelector('[aria-selected="true"]')?.setAttribute("aria-selected", "false");
    const row = document.getElementById("event-" + e.index);
    if (row) {
      row.setAttribute("aria-selected", "true");
      list.setAttribute("aria-activedescendant", row.id);
      const top = row.offsetTop - list.scrollTop;
      if (top < 0 || top + row.offsetHeight > list.clientHeight) list.scrollTop = row.offsetTop - list.clientHeight / 2;
    }
    timeline.mark(e);
    put(detail, eventDetail(e, events));
    detail.scrollTop = 0;
  }
  function pick(e) {
    if (!e) return;
    select(e);
    history.replaceState(null, "", `${runLink(run)}/${e.index}`);
    detail.scrollIntoView({ block: "nearest" });
  }
  const forward = () => pick(shown.find((e) => e.index > selected.index));
  const back = () => pick(shown.findLast((e) => e.index < selected.index));
  list.addEventListener("keydown", (event) => {
    const move = { ArrowDown: forward, ArrowUp: back, Home: () => pick(shown[0]), End: () => pick(shown.at(-1)) }[event.key];
    if (move) {
      event.preventDefault();
      move();
    }
  });

  const tools = h("div", { class: "tools" },
    searchBox("Filter events", "", (text) => { query = text; refresh(); }),
    Object.keys(showing).map((sort) => toggle(sort, showing[sort], (on) => { showing[sort] = on; refresh(); })),
    toggle("Time to scale", false, (on) => { toScale = on; drawChart(); }, { title: "Otherwise quiet stretches are squeezed" }));
  const size = count(events.length, "event") + (dropped > 0 ? `; ${number(dropped)} more were left out` : "");
  put(parent, section("Timeline", size, tools, chart, h("div", { class: "columns" }, list, detail)));
  refresh();
  if (events[eventIndex]) detail.scrollIntoView({ block: "nearest" });
  window.onresize = () => chart.isConnected && drawChart();
  const faults = events.filter((e) => e.type === "fault");
  return { j: forward, k: back, f: () => pick(faults.find((e) => e.index > selected.index) ?? faults[0]) };
}

function eventRow(e, pick) {
  return h("div", { id: "event-" + e.index, class: `event ${look(e)}${e.afterGap ? " after-gap" : ""}`, role: "option", "aria-selected": "false", onclick: () => pick(e) },
    h("time", {}, duration(e.seconds)), h("span", { class: "who" }, e.who),
    h("span", { class: "what" }, shortened(e.what, 300), e.result && h("span", { class: "note" }, shortened(e.result, 300))));
}
