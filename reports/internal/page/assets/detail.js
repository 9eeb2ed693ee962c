// One event in full: for a write, how it changed its object; and the logs around it.

function eventDetail(e, events) {
  const fault = e.type === "request" && e.fault && events.find((other) => other.type === "fault" && other.fault === e.fault);
  return [
    h("h3", {}, e.what),
    facts([["When", `${duration(e.seconds)}, ${e.who}`], ["Result", e.result], ["Fault", fault && fault.text], ["Code", e.source]]),
    e.large && h("p", { class: "note" }, "The object is too large for this page. It is in the trace file."),
    e.object && objectChange(e, events),
    logsAround(e, events),
  ];
}

function objectChange(e, events) {
  const same = (other) => other.key === e.key && other.object?.kind === e.object.kind && other.object?.metadata?.uid === e.object.metadata?.uid;
  const earlier = events.findLast((other) => other.index < e.index && other.object && same(other));
  const lines = diffLines(earlier ? yamlLines(earlier.object) : [], yamlLines(e.object));
  const box = h("div", { class: "diff" });
  const draw = (whole) => put(box, diffRows(lines, whole));
  draw(false);
  return [
    h("h4", {}, earlier ? `Change since ${earlier.who} wrote it at ${duration(earlier.seconds)}` : "The object, as first seen", earlier && toggle("Whole object", false, draw)),
    box,
  ];
}

// diffRows shows each change with a few lines around it, and the keys that it sits under.
function diffRows(lines, whole) {
  const context = 2;
  const keep = lines.map((_, i) => whole || lines.slice(Math.max(0, i - context), i + context + 1).some((line) => line.sign !== " "));
  if (!keep.includes(true)) return h("div", { class: "gap" }, "no change");
  let depth = 0;
  for (let i = lines.length - 1; i >= 0; i--) {
    const indent = lines[i].text.search(/\S/);
    if (keep[i] || indent < depth) {
      keep[i] = true;
      depth = indent;
    }
  }
  const classes = { "+": "added", "-": "removed", " ": "same" };
  return lines.map((line, i) => keep[i] ? h("div", { class: classes[line.sign] }, line.sign + " " + line.text) : (keep[i - 1] ?? true) && h("div", { class: "gap" }, "  ⋯"));
}

// yamlLines lays a value out as YAML, for reading. It leaves out what every write changes.
function yamlLines(value, path = "") {
  const isFlat = (v) => v === null || typeof v !== "object" || Object.keys(v).length === 0;
  if (isFlat(value)) return [typeof value === "string" && /^[a-z][\w./:@ -]*\w$/i.test(value) && !/^(true|false|null)$|: /i.test(value) ? value : JSON.stringify(value)];
  if (Array.isArray(value)) return value.flatMap((item) => yamlLines(item, path + "[]").map((line, i) => (i === 0 ? "- " : "  ") + line));
  return Object.keys(value).sort().flatMap((key) => {
    if (path === ".metadata" && (key === "managedFields" || key === "resourceVersion")) return [];
    const lines = yamlLines(value[key], `${path}.${key}`);
    return isFlat(value[key]) ? [`${key}: ${lines[0]}`] : [key + ":", ...lines.map((line) => "  " + line)];
  });
}

// diffLines aligns two lists of lines by their longest common subsequence.
function diffLines(before, after) {
  const common = Array.from({ length: before.length + 1 }, () => new Uint16Array(after.length + 1));
  for (let i = before.length - 1; i >= 0; i--) {
    for (let j = after.length - 1; j >= 0; j--) {
      common[i][j] = before[i] === after[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  const lines = [];
  for (let i = 0, j = 0; i < before.length || j < after.length; ) {
    if (before[i] === after[j]) {
      lines.push({ sign: " ", text: before[i] });
      i++;
      j++;
    } else if (j === after.length || (i < before.length && common[i + 1][j] >= common[i][j + 1])) {
      lines.push({ sign: "-", text: before[i++] });
    } else {
      lines.push({ sign: "+", text: after[j++] });
    }
  }
  return lines;
}

function logsAround(e, events) {
  const each = 4;
  const all = events.filter((other) => other.type === "log" && other !== e);
  const own = all.filter((log) => log.actor === e.actor);
  const logs = own.length > 0 ? own : all;
  if (logs.length === 0) return null;
  const line = (log) => h("div", {}, h("time", {}, duration(log.seconds)), ` ${log.who}  ${log.text ?? ""}`);
  return [
    h("h4", {}, "Logs around it"),
    h("div", { class: "logs" },
      logs.filter((log) => log.index < e.index).slice(-each).map(line),
      h("div", { class: "here" }, "▸ " + shortened(e.what, 80)),
      logs.filter((log) => log.index > e.index).slice(0, each).map(line)),
  ];
}
