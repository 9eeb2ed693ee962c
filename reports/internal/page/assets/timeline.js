// The timeline: a lane for each actor, a shaded span for each fault, and the time to recover.

const layout = { labels: 150, right: 24, top: 26, lane: 24, character: 6.4, mostFaultRows: 8 };

// timeAxis places each event, and the run's end, between 0 and 1. A run is bursts of work between
// long waits, so unless it is drawn to scale every event gets some room and a wait only a little more.
function timeAxis(events, shown, end, toScale) {
  if (toScale) return events.map((e) => e.seconds / (end || 1)).concat(1);
  const drawn = new Set(shown);
  const waitWeight = Math.max(1, shown.length / 60);
  let position = 0, clock = 0;
  const positions = [...events, { seconds: end }].map((e) => {
    position += waitWeight * Math.log1p(Math.max(0, e.seconds - clock)) + (drawn.has(e) && e.type !== "log" ? 1 : drawn.has(e) ? 0.3 : 0);
    clock = e.seconds;
    return position;
  });
  return positions.map((p) => p / (position || 1));
}

// faultSpans gives each fault's stretch, from its first firing to its end or its last firing.
function faultSpans(events) {
  const spans = [];
  for (const own of groupBy(events.filter((e) => e.fault || e.type === "fault"), (e) => e.fault ?? e).values()) {
    const start = own.find((e) => e.type === "fault") ?? own[0];
    spans.push({ start, first: own[0], last: own.at(-1) });
  }
  return spans;
}

function laneOf(e) {
  if (e.type === "fault" || e.type === "faultEnd") return null;
  return e.type === "step" || e.type === "goal" || e.role === "scenario" ? "scenario" : e.actor ?? "";
}

function drawTimeline({ run, events, shown, toScale, width, onPick }) {
  width = Math.max(640, width - 2);
  const end = Math.max(run.clockSeconds, events.at(-1).seconds);
  const axis = timeAxis(events, shown, end, toScale);
  const xAt = (index) => layout.labels + axis[index] * (width - layout.labels - layout.right);
  const x = (e) => xAt(e.index);
  const spans = faultSpans(events);
  const standIn = (members) => Number(members[0].role === "standIn");
  const lanes = [...groupBy(shown.filter((e) => laneOf(e) !== null), laneOf)].sort(([, a], [, b]) => standIn(a) - standIn(b));
  const faultRows = Math.min(spans.length, layout.mostFaultRows);
  const rowY = (row) => layout.top + (row + 0.5) * layout.lane;
  const laneY = new Map(lanes.map(([name], i) => [name, rowY(faultRows + i)]));
  const outcome = outcomeSpan(run, events, spans, end);
  const height = layout.top + (faultRows + lanes.length + (outcome ? 1 : 0)) * layout.lane + 6;
  const label = (text, y, kind = "") => svg("text", { class: "label " + kind, x: layout.labels - 14, y }, shortened(text, 20), svg("title", {}, text));

  const cursor = svg("line", { class: "cursor", y1: layout.top - 4, y2: height });
  const element = svg("svg", { id: "timeline", viewBox: `0 0 ${width} ${height}`, width, height, role: "img", "aria-label": "Timeline. The list below holds the same events." },
    ticks(events, xAt, end, height),
    spans.map((span, i) => {
      const [from, to] = [x(span.first) - 3, x(span.last) + 3];
      return svg("g", { class: "fault-span", onclick: () => onPick(span.start) },
        svg("rect", { class: "shade", x: from, y: layout.top, width: to - from, height: height - layout.top }),
        i < faultRows && [label("fault", rowY(i), "fault"), captioned(span.start.what, from, to, rowY(i), width)],
        svg("title", {}, span.start.what));
    }),
    lanes.map(([name, members]) => svg("g", { class: "lane" },
      svg("line", { x1: layout.labels - 6, x2: width - layout.right, y1: laneY.get(name), y2: laneY.get(name) }),
      label(name, laneY.get(name), members[0].role),
      thinned(members, x).map((e) => glyph(e, x(e), laneY.get(name), onPick)))),
    outcome && svg("g", { id: "outcome-span", class: outcome.kind },
      label("recovery", height - 6 - layout.lane / 2),
      captioned(outcome.text, xAt(outcome.from), xAt(outcome.to), height - 6 - layout.lane / 2, width)),
    cursor);
  return { element, mark: (e) => fill(cursor, { x1: x(e), x2: x(e) }, []) };
}

// outcomeSpan runs from the end of the last fault to the last goal, or to the end of a run that never got there.
function outcomeSpan(run, events, spans, end) {
  if (spans.length === 0) return null;
  const from = spans.map((span) => span.last).reduce((a, b) => (a.index > b.index ? a : b));
  if (run.verdict === "failed") {
    return { kind: "failed", from: from.index, to: events.length, text: `failed ${duration(end - from.seconds)} after the last fault` };
  }
  const goal = events.findLast((e) => e.type === "goal");
  if (!goal || run.recoverySeconds === undefined) return null;
  return { kind: "passed", from: Math.min(from.index, goal.index), to: goal.index, text: "recovered in " + duration(run.recoverySeconds) };
}

// captioned draws a bar, with its text inside if it fits and otherwise on the side with more room.
function captioned(text, from, to, y, width) {
  const rooms = [[to - from - 8, from + 6, "start"], [width - to - 10, to + 6, "start"], [from - layout.labels, from - 6, "end"]];
  const [room, x, anchor] = rooms.find(([room]) => room >= text.length * layout.character) ?? rooms.sort(([a], [b]) => b - a)[0];
  return [
    svg("rect", { class: "bar", x: from, y: y - 9, width: Math.max(3, to - from), height: 18, rx: 3 }),
    svg("text", { class: "caption", x, y, "text-anchor": anchor }, shortened(text, Math.floor(room / layout.character))),
  ];
}

function ticks(events, xAt, end, height) {
  const room = 70;
  const marks = [];
  let lastX = -Infinity, lastText = "";
  [...events.map((e) => e.seconds), end].forEach((seconds, i) => {
    const [x, text] = [xAt(i), duration(seconds)];
    if (i < events.length && (x - lastX < room || text === lastText || xAt(events.length) - x < room)) return;
    [lastX, lastText] = [x, text];
    marks.push(svg("g", { class: "tick" }, svg("line", { x1: x, x2: x, y1: layout.top - 4, y2: height }), svg("text", { x, y: 14 }, text)));
  });
  return marks;
}

// thinned drops the marks that another of the same look would cover.
function thinned(events, x) {
  return [...groupBy(events, (e) => look(e) + Math.round(x(e) / 2)).values()].map((group) => group[0]);
}

const glyphs = {
  write: "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
  read: "M-1.5 0a1.5 1.5 0 1 0 3 0a1.5 1.5 0 1 0-3 0",
  refused: "M-4-4L4 4M4-4L-4 4",
  fault: "M0-6L6 5H-6z",
  log: "M0 5v5",
  step: "M0-6L5 0L0 6L-5 0z",
  goal: "M-5 0L-1 4L5-5",
  process: "M-4-4h8v8h-8z",
};

function glyph(e, x, y, onPick) {
  return svg("g", { class: "glyph " + look(e), "data-event": e.index, transform: `translate(${x} ${y})`, onclick: () => onPick(e) },
    svg("rect", e.type === "log" ? { x: -2, y: 5, width: 4, height: 6 } : { x: -5, y: -8, width: 10, height: 13 }),
    svg("path", { d: glyphs[look(e)] }),
    svg("title", {}, shortened(`${duration(e.seconds)}  ${e.what}  ${e.result ?? ""}`, 300)));
}

function timelineLegend() {
  const names = { step: "step", goal: "goal met", write: "write", read: "read", refused: "error", fault: "faulted request", process: "start or stop", log: "log" };
  return h("div", { class: "legend" }, Object.entries(names).map(([kind, name]) =>
    h("span", {}, svg("svg", { viewBox: kind === "log" ? "-7 0 14 14" : "-7 -7 14 14", width: 12, height: 12, class: "glyph " + kind }, svg("path", { d: glyphs[kind] })), name)));
}
