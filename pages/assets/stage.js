// Lays out the items that Python sends. It knows no maths, and no host.

import { Chart } from "./chart.js";
import * as controls from "./controls.js";
import { button, load, make, place, save, setText } from "./dom.js";
import { Handles } from "./handles.js";
import { Session } from "./session.js";

const KINDS = { ...controls, Chart, Handles };
const REGIONS = ["side", "stage", "drawer", "bar", "below", "unseen"];
const STEPS = { ArrowRight: "next", PageDown: "next", ArrowLeft: "previous", PageUp: "previous" };
export const styled = load("link", {
  rel: "stylesheet",
  href: new URL("live.css", import.meta.url),
});

export class Stage {
  items = new Map();
  frames = {}; // the value that each slider shows
  hidden = [];
  presses = []; // of buttons for the next or last step, made while another step was on its way

  constructor(host) {
    this.session = new Session(host, this);
    this.regions = Object.fromEntries(
      REGIONS.map((name) => [name, make("div", { className: `lr-${name}` })]),
    );
    const { side, stage, drawer, bar, below } = this.regions;
    side.tabIndex = drawer.tabIndex = 0; // they may scroll
    this.notices = make("div", { className: "lr-notices", role: "alert", title: "Click to close" });
    this.notices.onclick = () => this.showNotices([]);
    this.meter = make("progress", { max: 1, ariaLabel: "Work done" });
    this.halt = button("", () =>
      this.session.stopped ? this.session.resume() : this.session.stop(),
    );
    this.working = make("div", { className: "lr-working", hidden: true }, this.meter, this.halt);
    this.root = make(
      "div",
      { className: "lr-board" },
      make("div", { className: "lr-screen" }, side, stage, drawer, bar, this.notices, this.working),
      below,
    );
    this.root.addEventListener("transitionend", (event) => {
      if (event.target === this.root) this.each((item) => item.retheme?.());
    });
    this.root.addEventListener("click", (event) => {
      const query = event.target.closest("[data-go]")?.dataset.go;
      if (query === undefined || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      this.session.send("go", query);
    });
    // While presenting, the arrow keys go back to the steps as soon as a control is let go.
    for (const type of ["pointerup", "change"]) {
      addEventListener(type, ({ target }) => {
        if (this.presenting && (type === "change") === target.matches?.("select"))
          document.activeElement.blur();
      });
    }
    addEventListener("keydown", (event) => this.root.isConnected && this.pressed(event));
    addEventListener("fullscreenchange", () => document.fullscreenElement || this.present(false));
  }

  each(action) {
    for (const item of this.items.values()) action(item);
  }

  // `used` names the events that took effect.
  show({ view, regions, grid, hidden, file }, used) {
    const before = this.items;
    const changed = [];
    const relayered = hidden.join() !== this.hidden.join();
    Object.assign(this, { hidden, items: new Map() });
    this.root.dataset.view = view;
    for (const region of REGIONS) {
      const items = regions[region].map(([name, digest, spec]) => {
        let item = before.get(name);
        if (spec && item?.spec.kind !== spec.kind) item = new KINDS[spec.kind](this, name);
        if (spec) changed.push(Object.assign(item, { digest, spec }));
        this.items.set(name, item);
        if (item.element) {
          item.element.dataset.item = name;
          item.element.dataset.span = item.spec.span;
          item.element.style.setProperty("--span", item.spec.span);
          item.element.style.gridArea = region === "stage" && grid ? name : "";
        }
        return item;
      });
      place(
        this.regions[region],
        items.flatMap((item) => item.element ?? []),
      );
    }
    for (const [name, item] of before) if (this.items.get(name) !== item) item.remove?.();
    this.root.classList.toggle("lr-fitted", Boolean(grid));
    this.regions.stage.style.gridTemplate = grid.replace(/[\d.]+fr/g, "minmax(0, $&)");
    for (const name of used) controls.Form.used(view, name);
    for (const item of new Set([...changed, ...used.flatMap((name) => this.items.get(name) ?? [])]))
      item.update();
    this.each((item) => item.settle?.());
    this.each((item) => relayered && item.redraw?.());
    this.each((item) => item.draw?.());
    if (!this.session.pending("lesson"))
      this.presses.splice(0).forEach((each) => each.element.click());
    if (file)
      save(
        file[0],
        URL.createObjectURL(new Blob([Uint8Array.from(atob(file[1]), (c) => c.charCodeAt(0))])),
      );
  }

  showFrame(name, frame) {
    if (frame === this.frames[name]) return;
    this.frames[name] = frame;
    this.each((item) => item.spec.scrub === name && item.showFrame());
  }

  // Any other action ends a slider's play.
  interrupt(name) {
    this.each((item) => item.name !== name && item.pause?.());
  }

  showNotices(notices) {
    setText(this.notices, notices.join(" "));
  }

  showBusy(state) {
    // Not a delayed transition: one that waits at each question has the whole stage rastered anew.
    clearTimeout(this.slow);
    this.root.classList.remove("lr-slow");
    if (state === "now") this.slow = setTimeout(() => this.root.classList.add("lr-slow"), 600);
    if (state) this.root.dataset.busy = state;
    else delete this.root.dataset.busy;
    this.working.hidden = state !== "stopped";
    this.meter.hidden = true;
    setText(this.halt, "Start again");
  }

  showProgress(done) {
    this.working.hidden = this.meter.hidden = false;
    this.meter.value = done;
    setText(this.halt, "Stop");
  }

  pressed(event) {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === "Escape") {
      const open = this.root.querySelector(".lr-large, .lr-menu[open]");
      if (open?.open) open.open = false;
      else if (open) this.items.get(open.dataset.item).enlarge();
      else this.present(false);
    }
    if (target.matches("textarea, select:not(#lr-lesson), input:not([type=range])")) return;
    if (key.toLowerCase() === "p" && this.items.has("present")) this.present(!this.presenting);
    if (
      this.presenting &&
      key in STEPS &&
      (key.startsWith("Page") || !target.matches("input, .lr-handle"))
    ) {
      event.preventDefault();
      const answer =
        STEPS[key] === "next" &&
        !this.session.pending("lesson") &&
        this.root.querySelector(".lr-lesson details:not([open])");
      if (answer) answer.open = true;
      else this.items.get(STEPS[key])?.element.click();
    }
  }

  present(on) {
    if (on === Boolean(this.presenting)) return;
    this.presenting = on;
    document.documentElement.classList.toggle("lr-presenting", on);
    document.activeElement.blur();
    if (on) document.documentElement.requestFullscreen?.().catch(() => {});
    else if (document.fullscreenElement) document.exitFullscreen();
    this.session.host.moved?.(this.session.view);
  }
}
