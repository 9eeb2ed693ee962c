// The overview: what went wrong first, then what chaos covered, then the rest.

// The filter and the place in the list outlive a visit to a run.
const overview = { query: "", verdict: "", visited: "" };

function showOverview(linkIsBroken) {
  const lists = h("div");
  const refresh = () => put(lists, overviewLists());
  put(
    view,
    linkIsBroken && h("p", { class: "banner" }, "This report holds no run with that link."),
    (report.troubles ?? []).map((trouble) => h("p", { class: "banner" }, trouble)),
    tiles(refresh),
    report.facts && h("p", { class: "note" }, "The search: " + report.facts.join("; ") + "."),
    h("div", { class: "tools" }, searchBox("Filter by name, file, tag, fault or message", overview.query, (query) => {
      overview.query = query;
      refresh();
    })),
    lists,
    report.leftOut && section("Left out of this page", "to keep it small", h("ul", { id: "left-out" }, report.leftOut.map((what) => h("li", {}, what)))),
    h("footer", {}, "Righting " + report.version + " · ", ["result.json", "junit.xml", "cucumber.json", "summary.md"].map((file) => [fileLink(file), " "])),
  );
  refresh();
  runLinks().find((link) => link.hash === overview.visited)?.focus();
  return { j: () => moveFocus(1), k: () => moveFocus(-1) };
}

function runLinks() {
  return [...view.querySelectorAll("a.run")];
}

function moveFocus(step) {
  const links = runLinks();
  links[Math.max(0, links.indexOf(document.activeElement) + step)]?.focus();
}

// tiles gives the totals. Each that counts a verdict is also its filter.
function tiles(refresh) {
  const row = h("div", { class: "tiles" });
  const tile = (verdict, n, label) => h("button", {
    type: "button", class: "tile " + (n > 0 ? verdict : "none"), "data-verdict": verdict, disabled: n === 0,
    "aria-pressed": String(overview.verdict === verdict),
    onclick: () => {
      overview.verdict = overview.verdict === verdict ? "" : verdict;
      for (const other of row.querySelectorAll("button")) other.setAttribute("aria-pressed", String(other.dataset.verdict === overview.verdict));
      refresh();
    },
  }, h("b", {}, number(n)), label);
  return put(
    row,
    report.chaos && [tile("finding", report.chaos.findings, report.chaos.findings === 1 ? "finding" : "findings"), h("div", { class: "tile" }, h("b", {}, number(report.chaos.runs)), "chaos runs")],
    ["failed", "inconclusive", "skipped", "passed"].map((verdict) => tile(verdict, report.summary[verdict], verdict + (report.chaos ? " without faults" : ""))),
  );
}

function standing(run) {
  return run.evidence ? "finding" : run.verdict;
}

function searchText(run) {
  const failure = run.failure ?? {};
  return [run.name, run.feature, place(run), run.tags, run.defects, run.cause, failure.check, failure.message, run.faults?.map((f) => f.text)].flat().join(" ");
}

function place(run) {
  return run.line ? `${run.file}:${run.line}` : run.file;
}

function overviewLists() {
  const matches = matcher(overview.query);
  const runs = report.runs.filter((run) => (!overview.verdict || standing(run) === overview.verdict) && matches(searchText(run)));
  const group = (title, verdict, render) => {
    const members = runs.filter((run) => standing(run) === verdict);
    return members.length > 0 && section(title, number(members.length), render(members));
  };
  const parts = [
    group("Findings by cause", "finding", cards),
    group("Failed", "failed", cards),
    group("Inconclusive", "inconclusive", cards),
    report.chaos && !overview.verdict && [!overview.query && recoveryPlot(report.chaos.recovery), faultMap(report.chaos.coverage, matches)],
    group("Skipped", "skipped", rows),
    group("Passed", "passed", rows),
  ];
  return parts.flat().some(Boolean) ? parts : h("p", { class: "empty" }, report.runs.length > 0 ? "No run matches the filter." : "No scenario ran.");
}

function cards(runs) {
  const list = h("div", { class: "cards" });
  return [list, paged(list, runs, 50, (run) => {
    const failure = run.failure ?? {};
    return h("a", { class: "run card " + standing(run), href: runLink(run) },
      h("div", { class: "title" }, h("b", {}, run.name), h("span", { class: "badge " + standing(run) }, failure.check), h("span", { class: "place" }, run.evidence ? place(run).split("/").at(-1) : place(run))),
      facts([
        ["Cause", !(failure.wanted && run.cause?.includes(failure.wanted)) && run.cause],
        ["Why", !(failure.wanted && failure.found) && failure.message],
        ["Wanted", failure.wanted],
        ["Found", failure.found],
        ...(run.faults ?? []).slice(0, 3).map((fault) => ["Fault", fault.text]),
        ["Seen", run.evidence],
      ]));
  })];
}

function rows(runs) {
  const list = h("div", { class: "panel rows" });
  const longest = Math.log1p(runs.reduce((most, run) => Math.max(most, run.recoverySeconds ?? 0), 1));
  return [list, paged(list, runs, 200, (run) => {
    const meter = h("i");
    meter.style.width = 2 + (60 * Math.log1p(run.recoverySeconds ?? 0)) / longest + "px";
    return h("a", { class: "run " + run.verdict, href: runLink(run) },
      h("span", { class: "mark", "aria-hidden": "true" }, verdictMarks[run.verdict]),
      h("span", {}, run.name, run.failure && h("span", { class: "note" }, (run.verdict === "passed" ? "known bug: " : "") + shortened(run.failure.message, 200))),
      h("span", { class: "recovery" }, run.recoverySeconds !== undefined && ["recovered in " + duration(run.recoverySeconds), meter]),
      h("span", { class: "place" }, place(run)));
  })];
}

const verdictMarks = { passed: "✓", failed: "✗", inconclusive: "?", skipped: "–" };

// facts lists labels and values, but for the values that are empty.
function facts(pairs) {
  return h("dl", { class: "facts" }, pairs.filter(([, value]) => value).map(([label, value]) => [h("dt", {}, label), h("dd", {}, value)]));
}
