// Small helpers for building elements.

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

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

export const escaped = (text) => `${text}`.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
