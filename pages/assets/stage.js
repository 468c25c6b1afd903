// Lays out the items that Python sends. It knows no maths, and no host.

import { Chart } from "./chart.js";
import * as controls from "./controls.js";
import { button, load, make, place, save, setText } from "./dom.js";
import { Handles } from "./handles.js";
import { pressed } from "./keys.js";
import { Pad } from "./pad.js";
import { Session } from "./session.js";

const KINDS = { ...controls, Chart, Handles, Pad };
const REGIONS = ["side", "stage", "drawer", "bar", "below", "unseen"];
const WAY_ON = ["previous", "reset", "next"]; // in the side, these stay in view under the rest
const SLOW_AFTER_MS = 600;

const sheet = (name) => load("link", { rel: "stylesheet", href: new URL(name, import.meta.url) });
export const styled = Promise.all(
  ["live.css", "controls.css", "notes.css", "charts.css", "pad.css"].map(sheet),
);

const box = (name, properties, ...children) =>
  make("div", { className: `lr-${name}`, ...properties }, ...children);

export class Stage {
  items = new Map();
  frames = {}; // the value that each slider shows
  hidden = [];
  presses = []; // of buttons for the next or last step, made while another step was on its way
  presenting = false;

  regions = Object.fromEntries(REGIONS.map((name) => [name, box(name)]));
  wayOn = box("way-on");
  connection = box("connection", { role: "status" });
  notices = box("notices", { role: "alert", title: "Click or press Esc to close" });
  meter = make("progress", { max: 1, ariaLabel: "Work done" });
  halt = button("", () => (this.session.stopped ? this.session.resume() : this.session.stop()));
  working = box("working", { hidden: true }, this.meter, this.halt);

  constructor(host) {
    this.session = new Session(host, this);
    const { side, stage, drawer, bar, below } = this.regions;
    for (const scrolling of [side, drawer]) scrolling.tabIndex = 0;
    const leave = button("✕", () => this.present(false), {
      className: "lr-leave",
      ariaLabel: "Stop presenting",
      title: "Stop presenting (Esc)",
    });
    const messages = box("messages", {}, this.connection, this.notices);
    const laidOut = [box("rail", {}, side, this.wayOn), stage, drawer, bar];
    this.screen = box("screen", { tabIndex: -1 }, ...laidOut, messages, this.working, leave);
    this.root = box("board", {}, this.screen, below);
    this.listen();
  }

  listen() {
    const { root } = this;
    const retheme = () => this.each((item) => item.retheme?.());
    this.notices.onclick = () => this.showNotices([]);
    root.addEventListener("transitionend", ({ target }) => target === root && retheme());
    document.fonts.addEventListener("loadingdone", retheme); // labels are measured in them
    const reveal = ({ target }) => {
      if (target.matches(".lr-lesson [open]")) target.scrollIntoView({ block: "nearest" });
    };
    root.addEventListener("toggle", reveal, { capture: true });
    root.addEventListener("focusin", ({ target }) => {
      this.focused = target;
    });
    root.addEventListener("click", (event) => {
      const query = event.target.closest("[data-go]")?.dataset.go;
      if (query === undefined || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      this.session.send("go", query);
    });
    // While presenting, the arrow keys go back to the steps as soon as a control is let go.
    const letGo = ({ type, target }) => {
      const isDone = (type === "change") === target.matches("select");
      if (this.presenting && isDone && !target.matches("textarea, .lr-entry input"))
        this.focus(this.screen);
    };
    for (const type of ["pointerup", "change"]) root.addEventListener(type, letGo);
    addEventListener("keydown", (event) => root.isConnected && pressed(this, event));
    addEventListener("fullscreenchange", () => document.fullscreenElement || this.present(false));
  }

  // Moving to another parent drops the focus.
  attach(parent) {
    if (this.root.parentNode === parent) return;
    parent.append(this.root);
    this.keepFocus();
  }

  each(action) {
    for (const item of this.items.values()) action(item);
  }

  get largeChart() {
    return [...this.items.values()].find((item) => item.isLarge);
  }

  get stepTitle() {
    return this.items.get("lesson-card")?.element.querySelector("h2")?.textContent;
  }

  // `used` names the events that took effect.
  show(answer, used) {
    const { view, hidden, file } = answer;
    const before = { view: this.root.dataset.view, step: this.stepTitle, large: this.largeChart };
    const click = used.find((event) => before.large?.sends(event));
    const relayered = hidden.join() !== this.hidden.join();
    this.hidden = hidden;
    this.root.dataset.view = view;
    this.root.classList.toggle("lr-moving", Boolean(this.session.moving));
    const changed = this.layOut(answer);
    for (const name of used) controls.Form.used(view, name);
    const senders = used.flatMap((name) => this.items.get(name) ?? []);
    for (const item of new Set([...changed, ...senders])) item.update();
    this.each((item) => item.settle?.());
    if (relayered) this.each((item) => item.redraw?.());
    this.each((item) => item.draw?.());
    if (click) this.followClick(click, changed);
    if (before.view) this.bringIntoView(before, used);
    this.keepFocus();
    if (!this.session.pending("lesson"))
      for (const each of this.presses.splice(0)) each.element.click();
    if (file) saveFile(...file);
  }

  // Puts each item in its region, and returns those that are new or changed.
  layOut({ regions, grid }) {
    const before = this.items;
    const changed = [];
    this.items = new Map();
    for (const region of REGIONS) {
      for (const [name, digest, spec] of regions[region]) {
        const isNew = spec && before.get(name)?.spec.kind !== spec.kind;
        const item = isNew ? new KINDS[spec.kind](this, name) : before.get(name);
        if (spec) changed.push(Object.assign(item, { digest, spec }));
        this.items.set(name, item);
        if (item.element) fit(item, region === "stage" && grid);
      }
      const elements = regions[region].flatMap(([name]) => this.items.get(name).element ?? []);
      const pinned = elements.filter(
        ({ dataset }) => region === "side" && WAY_ON.includes(dataset.item),
      );
      if (region === "side") place(this.wayOn, pinned);
      place(
        this.regions[region],
        elements.filter((element) => !pinned.includes(element)),
      );
    }
    for (const [name, item] of before) if (this.items.get(name) !== item) item.remove?.();
    this.root.classList.toggle("lr-fitted", Boolean(grid));
    this.regions.stage.style.gridTemplate = grid.replace(/[\d.]+fr/g, "minmax(0, $&)");
    return changed;
  }

  // If a click in an enlarged chart made its edit in one behind, that one comes to the front.
  followClick(event, changed) {
    const charts = changed.filter((item) => item instanceof Chart);
    const edited = charts.filter((chart) => chart.sends(event));
    if (!charts.length || edited.includes(this.largeChart)) return;
    this.largeChart?.enlarge(false);
    edited[0]?.enlarge(true);
  }

  // What an action opened may lie out of sight, above all on a phone.
  bringIntoView(before, used) {
    const { side, drawer } = this.regions;
    const isTyping = document.activeElement?.matches("textarea"); // perhaps the step's own title
    const isNewStep = this.stepTitle !== before.step && !isTyping;
    if (isNewStep || this.root.dataset.view !== before.view) {
      this.largeChart?.enlarge(false);
      for (const scrolled of [side, this.screen]) scrolled.scrollTop = 0;
      this.root.scrollIntoView();
      const isChoosing = document.activeElement?.id === "lr-lesson"; // its arrow keys must go on
      if (this.stepTitle && !isChoosing) this.focus(this.items.get("lesson-card").element);
    } else if (used.includes("tool")) {
      drawer.scrollIntoView({ block: "nearest" });
    }
  }

  focus(element) {
    if (!element.hasAttribute("tabindex") && element.tabIndex < 0) element.tabIndex = -1;
    element.focus({ preventScroll: true });
  }

  // When what had the focus goes, or is disabled, the keyboard goes on from the screen.
  keepFocus() {
    const active = document.activeElement;
    if (!this.focused || (active !== document.body && !active?.disabled)) return;
    this.focus(this.focused);
    if (document.activeElement !== this.focused || this.focused.disabled) this.focus(this.screen);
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

  // While there is a text, Python is out of reach and nothing on show may pass for current.
  showConnection(text) {
    setText(this.connection, text);
    this.root.classList.toggle("lr-stale", Boolean(text));
  }

  showBusy(state) {
    // Not a delayed transition: one that waits at each question has the whole stage rastered anew.
    clearTimeout(this.slow);
    this.root.classList.remove("lr-slow");
    if (state === "now")
      this.slow = setTimeout(() => this.root.classList.add("lr-slow"), SLOW_AFTER_MS);
    if (state) this.root.dataset.busy = state;
    else delete this.root.dataset.busy;
    this.working.hidden = state !== "stopped";
    this.meter.hidden = true;
    setText(this.halt, "Start again");
  }

  showProgress(done) {
    this.working.hidden = false;
    Object.assign(this.meter, { hidden: false, value: done });
    setText(this.halt, "Stop");
  }

  present(on) {
    if (on === this.presenting) return;
    this.presenting = on;
    document.documentElement.classList.toggle("lr-presenting", on);
    this.focus(this.screen);
    if (on) document.documentElement.requestFullscreen?.().catch(() => {});
    else if (document.fullscreenElement) document.exitFullscreen();
    this.session.host.moved?.(this.session.view);
  }
}

function fit({ element, name, spec }, isInGrid) {
  Object.assign(element.dataset, { item: name, span: spec.span });
  element.style.setProperty("--span", spec.span);
  element.style.gridArea = isInGrid ? name : "";
}

function saveFile(name, base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  save(name, URL.createObjectURL(new Blob([bytes])));
}
