// Small helpers for building elements and SVG.

const ruler = new OffscreenCanvas(1, 1).getContext("2d");

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const makeSvg = () => document.createElementNS("http://www.w3.org/2000/svg", "svg");

export const button = (textContent, onclick, more = {}) =>
  make("button", { type: "button", textContent, onclick, ...more });

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function load(tag, properties) {
  return new Promise((onload, onerror) =>
    document.head.append(make(tag, { ...properties, onload, onerror })),
  );
}

// Moves only what is out of place: moving an element ends a drag on it.
export function place(parent, elements) {
  for (const child of [...parent.children]) if (!elements.includes(child)) child.remove();
  elements.forEach((element, index) => {
    if (parent.children[index] !== element) parent.insertBefore(element, parent.children[index]);
  });
}

export function save(name, href) {
  make("a", { href, download: name }).click();
}

// The pointer's place within an element.
export function pointerIn(element, { clientX, clientY }) {
  const { left, top } = element.getBoundingClientRect();
  return [clientX - left, clientY - top];
}

export function textWidth(text, { size, family }, weight = 400) {
  ruler.font = `${weight} ${size}px ${family}`;
  return ruler.measureText(text).width;
}

// SVG text whose middle, in height, is at y.
export const svgText = (words, x, y, anchor = "middle", more = "") =>
  `<text x="${x}" y="${y}" dy=".35em" text-anchor="${anchor}" ${more}>${escaped(words)}</text>`;

export const escaped = (text) =>
  `${text}`.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
