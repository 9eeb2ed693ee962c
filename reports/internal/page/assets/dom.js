// Elements are built one by one, and strings only ever become text nodes.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) element.append(typeof child === "string" ? visible(child) : child);
  }
  return element;
}

function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function put(parent, ...children) {
  parent.replaceChildren();
  return fill(parent, {}, children);
}

// visible spells out the characters that would hide or reorder what is around them.
function visible(text) {
  return text.replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, (c) => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));
}

function section(title, note, ...children) {
  return h("section", {}, h("h2", {}, title, note && h("span", { class: "note" }, note)), children);
}

// toggle is a button that stays pressed.
function toggle(label, pressed, onChange, attributes = {}) {
  const button = h("button", { type: "button", class: "chip", "aria-pressed": String(pressed), ...attributes }, label);
  button.addEventListener("click", () => {
    pressed = !pressed;
    button.setAttribute("aria-pressed", String(pressed));
    onChange(pressed);
  });
  return button;
}

function searchBox(label, value, onChange) {
  return h("input", { type: "search", placeholder: label + "  ( / )", "aria-label": label, value, oninput: (e) => onChange(e.target.value) });
}

// matcher accepts a text that holds every word of the query.
function matcher(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}

// paged adds items to a parent a batch at a time, and returns the button that adds the next.
function paged(parent, items, size, render) {
  let shown = 0;
  const more = h("button", { type: "button", class: "more", onclick: showMore });
  function showMore() {
    fill(parent, {}, items.slice(shown, shown + size).map(render));
    shown += size;
    more.hidden = shown >= items.length;
    more.textContent = `Show more (${number(Math.max(0, items.length - shown))} left)`;
  }
  showMore();
  return more;
}

function copyButton(label, text) {
  const button = h("button", { type: "button" }, label);
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text());
      button.textContent = "Copied";
    } catch {
      button.textContent = "The browser refused";
    }
    setTimeout(() => (button.textContent = label), 1500);
  });
  return button;
}

// fileLink leads to a file beside the page. Encoding keeps a path from naming a scheme or a host.
function fileLink(path, text = path) {
  return h("a", { href: "./" + path.split("/").map(encodeURIComponent).join("/") }, text);
}

function number(n) {
  return n.toLocaleString("en-US");
}

function count(n, noun) {
  return `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
}

function duration(seconds) {
  if (seconds < 10) return seconds.toFixed(2) + "s";
  if (seconds < 59.95) return Number(seconds.toFixed(1)) + "s";
  const whole = Math.round(seconds);
  const parts = [[Math.floor(whole / 3600), "h"], [Math.floor(whole / 60) % 60, "m"], [whole % 60, "s"]];
  return parts.filter(([n]) => n > 0).map(([n, unit]) => n + unit).join("");
}

function shortened(text, length) {
  return text.length > length ? text.slice(0, Math.max(0, length - 1)) + "…" : text;
}
