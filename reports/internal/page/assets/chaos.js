// What a chaos search covered: how long recoveries took, and which faults were tried where.

function recoveryPlot(buckets) {
  if (!buckets?.length) return null;
  const most = Math.max(1, ...buckets.map((bucket) => bucket.runs));
  const bars = buckets.map((bucket) => {
    const bar = h("i");
    bar.style.height = (bucket.runs > 0 ? 2 + (110 * bucket.runs) / most : 0) + "px";
    const bound = bucket.upToSeconds < 10 ? Number(bucket.upToSeconds.toPrecision(2)) + "s" : duration(bucket.upToSeconds);
    return h("li", { title: `${count(bucket.runs, "run")} took up to ${bound}` }, h("b", {}, number(bucket.runs)), bar, h("span", {}, "≤ " + bound));
  });
  return section("Time to recover", "runs, by the time from the end of the last fault to the last goal", h("ol", { id: "recovery", class: "panel plot" }, bars));
}

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(key(item))) groups.set(key(item), []);
    groups.get(key(item)).push(item);
  }
  return groups;
}

function total(cells, field) {
  return cells.reduce((sum, cell) => sum + (cell[field] ?? 0), 0);
}

function faultMap(coverage, matches) {
  const cells = (coverage ?? []).filter((cell) => matches(`${cell.scenario} ${cell.place} ${cell.fault}`));
  if (cells.length === 0) return null;
  const list = h("div", { id: "fault-map", class: "cards" });
  const more = paged(list, [...groupBy(cells, (cell) => cell.scenario)], 20, ([scenario, cells], i) =>
    h("details", { class: "panel", open: i === 0 || total(cells, "failed") > 0 },
      h("summary", {}, h("b", {}, scenario), h("span", { class: "note" }, `${count(total(cells, "runs"), "fault")} tried, ${number(total(cells, "failed"))} in runs that failed`)),
      faultTable(cells)));
  return section("Faults tried, by place", "a cell counts runs; red is failed / tried", list, more);
}

function faultTable(cells) {
  const faults = [...groupBy(cells, (cell) => cell.fault).keys()].sort();
  // The first, second and later requests of one sort share a row.
  const places = [...groupBy(cells, (cell) => cell.place.replace(/^(next|\d+(st|nd|rd|th)) /, ""))].sort(([a, x], [b, y]) => total(y, "failed") - total(x, "failed") || a.localeCompare(b));
  const body = h("tbody");
  const more = paged(body, places, 40, ([place, tried]) =>
    h("tr", {}, h("th", { scope: "row" }, place), faults.map((fault) => faultCell(fault, place, tried.filter((cell) => cell.fault === fault)))));
  const head = h("thead", {}, h("tr", {}, h("td"), faults.map((fault) => h("th", { scope: "col" }, fault))));
  return [h("div", { class: "scroll" }, h("table", { class: "map" }, head, body)), more];
}

function faultCell(fault, place, cells) {
  if (cells.length === 0) return h("td");
  const [runs, failed] = [total(cells, "runs"), total(cells, "failed")];
  const title = `${fault} at ${place}: ${count(runs, "run")}, ${number(failed)} failed`;
  if (!failed) return h("td", { class: "survived", title }, number(runs));
  // In a mix of faults, a harmless one shares the blame now and then. The culprit fails most of its runs.
  const culprit = cells.some((cell) => cell.failed * 2 >= cell.runs);
  return h("td", { class: culprit ? "broke" : "shared", title }, `${number(failed)}/${number(runs)}`);
}
