// Points over a chart that move by pointer, touch or arrow keys.

import { clamp, make, setText } from "./dom.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export class Handles {
  knobs = new Map();

  constructor(board) {
    this.board = board;
  }

  update() {
    const chart = this.board.items.get(this.spec.chart);
    const names = this.spec.handles.map((handle) => handle.name);
    if (chart !== this.chart || names.join() !== [...this.knobs.keys()].join()) {
      this.remove();
      this.chart = Object.assign(chart, { handles: this });
      this.knobs = new Map(names.map((name) => [name, this.makeKnob()]));
    }
    for (const handle of this.spec.handles) {
      const knob = Object.assign(this.knobs.get(handle.name), { handle });
      knob.className = `lr-handle lr-${handle.shape}`;
      knob.title = knob.ariaLabel = handle.label;
      knob.style.setProperty("--colour", handle.colour === this.board.tokens.ink ? "currentColor" : handle.colour);
      setText(knob, handle.text);
      if (handle.follows_clicks) {
        chart.plot.onpointerdown = (event) => event.pointerType === "mouse" && this.grab(knob, event, true);
      }
    }
  }

  makeKnob() {
    const knob = make("div", { tabIndex: 0, role: "slider", hidden: true });
    knob.onpointerdown = (event) => this.grab(knob, event);
    knob.onkeydown = (event) => {
      if (!(event.key in ARROWS)) return;
      event.preventDefault();
      let [across, up] = ARROWS[event.key].map((sign) => sign * (event.shiftKey ? 32 : 8));
      if (knob.handle.axes !== "xy") across = up = across + up;
      this.move(knob, knob.offsetLeft + across, knob.offsetTop - up, false);
    };
    this.chart.stage.append(knob);
    return knob;
  }

  grab(knob, event, jump = false) {
    event.preventDefault();
    knob.setPointerCapture(event.pointerId);
    knob.focus({ preventScroll: true, focusVisible: false });
    this.held = knob;
    this.chart.holdAxes(true);
    const grip = jump ? [0, 0] : this.pointer(event, [knob.offsetLeft, knob.offsetTop]);
    knob.onpointermove = (moved) => this.move(knob, ...this.pointer(moved, grip), true);
    knob.onlostpointercapture = () => {
      knob.onpointermove = this.held = null;
      this.board.change({});
      this.chart.holdAxes(false);
    };
    if (jump) knob.onpointermove(event);
  }

  pointer(event, [left, top]) {
    const box = this.chart.stage.getBoundingClientRect();
    return [event.clientX - box.left - left, event.clientY - box.top - top];
  }

  move(knob, left, top, moving) {
    const { xaxis, yaxis } = this.chart.plot._fullLayout;
    const value = (axis, pixel) => axis.p2c(clamp(pixel - axis._offset, 0, axis._length));
    const { axes, name } = knob.handle;
    const x = axes.includes("x") ? value(xaxis, left) : knob.handle.x;
    const y = axes.includes("y") ? value(yaxis, top) : knob.handle.y;
    this.put(knob, x, y);
    this.board.change({ [name]: [x, y] }, moving);
  }

  put(knob, x, y) {
    const { xaxis, yaxis } = this.chart.plot._fullLayout;
    const pixel = (axis, value) => `${axis._offset + clamp(axis.c2p(value), 0, axis._length)}px`;
    Object.assign(knob.style, { left: pixel(xaxis, x), top: pixel(yaxis, y) });
    const [now, axis] = knob.handle.axes === "y" ? [y, yaxis] : [x, xaxis];
    [knob.ariaValueMin, knob.ariaValueMax] = axis.range;
    knob.ariaValueNow = now;
    knob.ariaValueText = [...knob.handle.axes]
      .map((name) => `${name} ${{ x, y }[name].toPrecision(3)}`).join(", ");
    knob.hidden = false;
  }

  // Take Python's positions, except where the user has a newer one.
  settle() {
    if (!this.chart?.plot._fullLayout) return;
    for (const [name, knob] of this.knobs) {
      if (knob !== this.held && !this.board.pending(name)) this.put(knob, knob.handle.x, knob.handle.y);
    }
  }

  asTraces() {
    return this.spec.handles.filter(({ shape }) => shape !== "diamond").map(({ x, y, colour, text }) => ({
      x: [x], y: [y], text: [text], mode: "markers+text", textposition: "top right", showlegend: false,
      marker: { color: colour, size: 11, line: { color: "white", width: 2 } },
    }));
  }

  remove() {
    for (const knob of this.knobs.values()) knob.remove();
    if (this.chart?.handles === this) this.chart.handles = null;
  }
}
