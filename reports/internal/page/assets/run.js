// One run: why it failed, its steps, and then its trace.

function showRun(run, eventIndex) {
  overview.visited = runLink(run);
  const at = report.runs.indexOf(run);
  const [previous, next] = [report.runs[at - 1], report.runs[at + 1]];
  const traceView = h("div");
  put(
    view,
    h("nav", { class: "tools" },
      h("a", { href: "#" }, "← Overview"), h("span", { class: "spring" }),
      previous && h("a", { href: runLink(previous) }, "Previous"), next && h("a", { href: runLink(next) }, "Next"),
      copyButton("Copy link", () => location.href)),
    h("h1", {}, h("span", { class: "badge " + standing(run) }, standing(run)), run.name),
    h("p", { class: "place" }, [place(run), ...(run.tags ?? [])].join("  ")),
    h("div", { class: "columns" }, h("div", { class: "panel" }, runFacts(run)), run.steps?.length > 0 && stepList(run)),
    traceView,
  );
  view.focus({ preventScroll: true });
  const go = (other) => () => other && (location.hash = runLink(other));
  const runKeys = { Escape: () => (location.hash = ""), n: go(next), p: go(previous) };
  loadTrace(run).then(
    (trace) => traceView.isConnected && Object.assign(runKeys, showTrace(traceView, run, trace, eventIndex)),
    (error) => put(traceView, h("p", { class: "empty" }, error.message)),
  );
  return runKeys;
}

async function loadTrace(run) {
  if (!run.trace) throw new Error("This run has no trace.");
  if (Object.hasOwn(report.traceErrors, run.trace)) throw new Error("Its trace could not be read: " + report.traceErrors[run.trace]);
  if (!Object.hasOwn(report.traces, run.trace)) throw new Error(`Its timeline was left out to keep this page small. The trace is in ${run.trace}.`);
  const bytes = Uint8Array.from(atob(report.traces[run.trace]), (c) => c.charCodeAt(0));
  const trace = await new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
  if (trace.events.length === 0) throw new Error("Nothing happened in this run.");
  return trace;
}

function runFacts(run) {
  const failure = run.failure ?? {};
  const note = (text) => h("span", { class: "note" }, text);
  const folded = (summary, text) => (text ? h("details", {}, h("summary", {}, summary), h("pre", {}, text)) : summary);
  // A message states a guarantee or a cause, and then may repeat its parts.
  const why = failure.wanted ? failure.message.split("wanted: " + failure.wanted)[0].replace(/: $/, "") : failure.message;
  return facts([
    ["Check", failure.check && [h("b", {}, failure.check), run.evidence && note(run.evidence)]],
    ["Why", why],
    ["Wanted", failure.wanted && h("span", { class: "wanted" }, failure.wanted)],
    ["Found", failure.found && h("span", { class: "found" }, failure.found)],
    ...(failure.objects ?? []).map((object) => ["Stuck", folded([object.name, object.unchangedSeconds >= 1 && note("unchanged for " + duration(object.unchangedSeconds))], object.status)]),
    ...(failure.blockers ?? []).map((blocker) => ["Blocked by", blocker]),
    ...(run.faults ?? []).map((fault) => ["Fault", [fault.text, h("div", { class: "note" }, firing(fault))]]),
    ["Departure", failure.departure],
    ...(failure.controllers ?? []).map((c) => ["Controller", [c.name + ": ", h("b", {}, c.state), c.detail && note(c.detail)]]),
    ["Stack", failure.stack && folded(failure.stack.split("\n")[0], failure.stack)],
    ["Cured by", run.cures?.replace("->", "→")],
    ["Unstable", failure.replay],
    ["Recovery", run.recoverySeconds !== undefined && duration(run.recoverySeconds) + " after the last fault ended"],
    ...(run.notes ?? []).map((text) => ["Note", text]),
    ["Backend", run.setting],
    ["Took", [duration(run.wallSeconds), note(duration(run.clockSeconds) + " on the scenario's clock")]],
    ["Replay", run.replayCommand && h("div", { class: "command" }, h("code", {}, run.replayCommand), copyButton("Copy", () => run.replayCommand))],
    ["Files", (run.repro || run.trace) && [run.repro && fileLink(run.repro, "the reproduction"), run.repro && run.trace && ", ", run.trace && fileLink(run.trace, "the trace")]],
  ]);
}

function firing(fault) {
  if (fault.fired === 0) return "never fired";
  const times = fault.fired === 1 ? "once, at" : count(fault.fired, "time") + ", first at";
  return `fired ${times} ${duration(fault.atSeconds ?? 0)}${fault.where && fault.where !== fault.text ? ": " + fault.where : ""}`;
}

function stepList(run) {
  return h("ol", { class: "panel steps", "aria-label": "Steps" }, run.steps.map((step, i) =>
    h("li", { class: step.verdict, title: `line ${step.line}: ${step.verdict}` },
      h("span", { class: "mark" }, verdictMarks[step.verdict]),
      h("span", {}, h("b", {}, step.keyword === run.steps[i - 1]?.keyword ? "And" : step.keyword.trim()), " ", step.text),
      step.clockSeconds >= 0.005 && h("span", { class: "note" }, duration(step.clockSeconds)))));
}
