// A board: lays out the items that Python sends, and tells Python what the user changes.

import { Chart } from "./chart.js";
import { Button, Note, Slider } from "./controls.js";
import { load, make, save } from "./dom.js";
import { Handles } from "./handles.js";

const KINDS = { slider: Slider, button: Button, note: Note, chart: Chart, handles: Handles };
const PATIENCE_MS = 5000; // after this, an unanswered request no longer holds up the next
const PREVIEW = new URL("../lrcore-preview", import.meta.url);
const styled = load("link", { rel: "stylesheet", href: new URL("live.css", import.meta.url) });

class Board {
  items = new Map();
  changes = {};
  unsent = false;
  inFlight = null;
  moving = false;
  frame = 0;

  constructor(parent) {
    this.grid = make("div", { className: "lr-grid" });
    this.exportRows = make("div");
    this.exports = make("details", { className: "lr-exports" },
      make("summary", {}, "Export these charts"), this.exportRows);
    this.root = make("div", { className: "lr-board" }, this.grid, this.exports);
    parent.append(this.root);
    this.root.addEventListener("transitionend", (event) => {
      if (event.target === this.root) this.each((item) => item.retheme?.());
    });
  }

  each(action) {
    for (const item of this.items.values()) action(item);
  }

  // Whether a value of this name is on its way to Python, so that Python's is out of date.
  pending(name) {
    return name in this.changes || name in (this.inFlight?.values ?? {});
  }

  change(changes, moving = false) {
    Object.assign(this.changes, changes);
    this.moving = moving;
    this.unsent = true;
    this.send();
  }

  send() {
    if (this.inFlight || !this.unsent) return;
    const held = [...this.items.values()].map((item) => item.digest);
    const id = `${Date.now()}-${performance.now()}`;
    const request = { id, values: { ...this.changes }, moving: this.moving, csv: this.csv, held };
    this.inFlight = request;
    this.csv = undefined;
    this.unsent = false;
    this.timer = setTimeout(() => this.release(), PATIENCE_MS);
    this.root.dataset.busy = true;
    if (!this.moving) this.noPreview = false;
    if (this.moving && this.query && !this.noPreview) return this.preview(request);
    this.changes = {};
    this.setStateValue("request", request);
  }

  // A preview changes nothing on the server, so `changes` are kept until they are sent for good.
  async preview(request) {
    const message = await fetch(PREVIEW, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ ...request, query: this.query }),
    }).then((response) => response.json()).catch(() => null);
    if (request !== this.inFlight) return;
    if (message) return this.receive(message);
    this.noPreview = this.unsent = true;
    this.release();
  }

  release() {
    clearTimeout(this.timer);
    this.inFlight = null;
    delete this.root.dataset.busy;
    this.send();
  }

  receive(message) {
    this.tokens = { ink: message.ink, paper: message.paper };
    const changed = this.arrange(message.items);
    const answered = message.answers === this.inFlight?.id;
    if (answered) this.release(); // Python works on the next request while this one is drawn
    for (const item of changed) item.update();
    this.each((item) => item.settle?.());
    if (answered && message.csv) {
      const [name, text] = message.csv;
      save(`${name}.csv`, URL.createObjectURL(new Blob([text], { type: "text/csv" })));
    }
  }

  arrange(entries) {
    const before = this.items;
    const changed = [];
    this.items = new Map();
    for (const [name, digest, spec] of entries) {
      let item = before.get(name);
      if (spec && item?.spec.kind !== spec.kind) item = new KINDS[spec.kind](this, name);
      if (item?.digest !== digest) {
        if (spec) changed.push(Object.assign(item, { digest, spec }));
        else this.unsent = true; // left out, but not held after all: ask again
      }
      if (item) this.items.set(name, item);
    }
    for (const [name, item] of before) {
      if (this.items.get(name) === item) continue;
      item.remove?.();
      item.element?.remove();
      item.exportRow?.remove();
    }
    const items = [...this.items.values()];
    place(this.grid, items.flatMap((item) => item.element ?? []));
    place(this.exportRows, items.flatMap((item) => item.exportRow ?? []));
    this.exports.hidden = !this.exportRows.children.length;
    for (const item of changed) item.element?.style.setProperty("--span", item.spec.span);
    if (this.unsent && !this.inFlight) queueMicrotask(() => this.send());
    return changed;
  }

  showFrame(frame) {
    if (frame === this.frame) return;
    this.frame = frame;
    this.each((item) => item.showFrame?.());
  }

  requestCsv(name) {
    this.csv = name;
    this.change({});
  }
}

// Moves only what is out of place: moving an element ends a drag on it.
function place(parent, elements) {
  elements.forEach((element, index) => {
    if (parent.children[index] !== element) parent.insertBefore(element, parent.children[index]);
  });
}

// Browsers limit how often the address may change, so it is written a few times a second at most.
const address = { timer: null, url: null };

function showAddress(query) {
  address.url = new URL(`?${query}`, location.href);
  if (address.timer || address.url.href === location.href) return;
  history.replaceState(history.state, "", address.url);
  address.timer = setTimeout(() => {
    address.timer = null;
    if (address.url.pathname === location.pathname) showAddress(address.url.search.slice(1));
  }, 350);
}

// A step back within one page changes nothing on it, so the address must not change either.
addEventListener("popstate", () => {
  if (address.url?.pathname === location.pathname) showAddress(address.url.search.slice(1));
});

export function mount({ data, parentElement, setStateValue }) {
  const message = JSON.parse(new TextDecoder().decode(data));
  if (message.query) showAddress(message.query);
  if (!message.items) return;
  const board = (parentElement.board ??= new Board(parentElement));
  Object.assign(board, { setStateValue, query: message.query });
  styled.then(() => board.receive(message));
}
