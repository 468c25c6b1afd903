// Small helpers for building elements.

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function makeSvg(tag, attributes = {}) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function load(tag, properties) {
  return new Promise((onload, onerror) =>
    document.head.append(make(tag, { ...properties, onload, onerror })));
}

export function save(name, href) {
  make("a", { href, download: name }).click();
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
