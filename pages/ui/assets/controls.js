// Native sliders and buttons, and notes.

import { clamp, make, setText } from "./dom.js";

export class Slider {
  constructor(board, name) {
    Object.assign(this, { board, name });
    this.input = make("input", { type: "range", id: `lr-${name}-${Math.random()}` });
    this.label = make("label", { htmlFor: this.input.id });
    this.readout = make("b");
    this.play = this.button("Play", "lr-play", () => (this.playing ? this.pause() : this.start()));
    this.back = this.button("Step back", "lr-back", () => this.step(-1));
    this.forward = this.button("Step forward", "lr-forward", () => this.step(1));
    this.element = make("div", { className: "lr-slider" }, this.play, this.back, this.forward,
      make("div", {}, make("div", {}, this.label, this.readout), this.input));
    this.input.addEventListener("input", () => this.moved());
    this.input.addEventListener("pointerdown", () => {
      this.pause();
      this.held = true;
      const done = new AbortController();
      const letGo = () => {
        done.abort();
        this.held = false;
        this.moved();
      };
      for (const end of ["pointerup", "pointercancel"]) addEventListener(end, letGo, done);
    });
  }

  button(ariaLabel, className, onclick) {
    return make("button", { type: "button", ariaLabel, title: ariaLabel, className, onclick });
  }

  get value() {
    return this.spec.stops[this.index];
  }

  get index() {
    return Math.round((this.input.valueAsNumber - this.input.min) / this.input.step);
  }

  set index(index) {
    this.input.value = +this.input.min + index * this.input.step;
  }

  update() {
    const { label, help, stops, scrub, steppers } = this.spec;
    const last = stops.length - 1;
    const step = +((stops[last] - stops[0]) / last).toPrecision(9);
    const even = stops.every((stop, index) => Math.abs(stops[0] + index * step - stop) < 1e-9);
    // Even stops are the input's own values; others are reached by their index.
    const range = even ? { min: stops[0], max: stops[last], step } : { min: 0, max: last, step: 1 };
    Object.assign(this.input, range);
    setText(this.label, label);
    this.element.title = this.input.ariaDescription = help;
    this.play.hidden = !scrub;
    this.back.hidden = this.forward.hidden = !steppers;
    this.settle();
  }

  // Take Python's value, unless the user has a newer one.
  settle() {
    if (this.held || this.playing || this.timer || this.board.pending(this.name)) return;
    const gaps = this.spec.stops.map((stop) => Math.abs(stop - this.spec.value));
    this.index = gaps.indexOf(Math.min(...gaps));
    this.show(this.spec.value);
  }

  show(value) {
    const word = value === this.spec.stops.at(-1) && this.spec.last;
    this.input.ariaValueText = word || value.toLocaleString("en").replace("-", "−");
    setText(this.readout, this.input.ariaValueText);
    this.input.style.setProperty("--filled", `${(100 * this.index) / (this.spec.stops.length - 1)}%`);
    if (this.spec.scrub) this.board.showFrame(value);
  }

  moved() {
    this.show(this.value);
    if (!this.spec.scrub) return this.board.change({ [this.name]: this.value }, this.held);
    // The frames are already here. Python hears of the one that the user stops at.
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.timer = null;
      if (!this.held && !this.playing) this.board.change({ [this.name]: this.value });
    }, 100);
  }

  step(by) {
    this.pause();
    this.index += by;
    this.moved();
  }

  start() {
    const last = this.spec.stops.length - 1;
    if (this.index === last) this.index = 0;
    this.playing = setInterval(() => {
      this.index += 1;
      if (this.index === last || !this.element.isConnected) this.pause();
      else this.moved();
    }, clamp(12000 / last, 120, 900));
    this.play.ariaLabel = this.play.title = "Pause";
    this.moved();
  }

  pause() {
    if (!this.playing) return;
    clearInterval(this.playing);
    this.playing = null;
    this.play.ariaLabel = this.play.title = "Play";
    if (this.element.isConnected) this.moved();
  }
}

export class Button {
  constructor(board, name) {
    const onclick = () => board.change({ [name]: true });
    this.element = make("button", { type: "button", className: "lr-button", onclick });
  }

  update() {
    setText(this.element, this.spec.label);
    this.element.disabled = this.spec.disabled;
  }
}

export class Note {
  constructor(board) {
    this.board = board;
    this.element = make("div");
  }

  update() {
    this.element.className = `lr-note lr-${this.spec.look}`;
    this.element.role = this.spec.look === "verdict" ? "status" : null;
    this.showFrame();
  }

  showFrame() {
    const frames = [this.spec.html].flat();
    const html = frames[Math.min(this.board.frame, frames.length - 1)];
    if (html !== this.html) this.element.innerHTML = this.html = html;
  }
}
