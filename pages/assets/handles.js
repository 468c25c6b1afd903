// Points over a painted chart that move by pointer, touch or arrow keys.

import { clamp, make, setText } from "./dom.js";
import { themed } from "./paint.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export class Handles {
  knobs = new Map();

  constructor(stage) {
    Object.assign(this, { stage, session: stage.session });
  }

  update() {}

  // Take Python's positions, except where the user has a newer one.
  settle() {
    const chart = this.stage.items.get(this.spec.chart);
    if (chart !== this.chart) this.remove();
    this.chart = Object.assign(chart, { handles: this });
    const shown = this.spec.handles.filter(({ layer }) => !this.stage.hidden.includes(layer));
    for (const [name, knob] of this.knobs) {
      if (shown.some((handle) => handle.name === name)) continue;
      knob.remove();
      this.knobs.delete(name);
    }
    chart.plot.onpointerdown = chart.plot.onclick = null;
    for (const handle of shown) {
      const knob = Object.assign(this.knobs.get(handle.name) ?? this.makeKnob(handle.name), {
        handle,
      });
      knob.className = `lr-handle lr-${handle.shape}`;
      knob.title = knob.ariaLabel = handle.label;
      knob.style.setProperty("--colour", themed(handle.colour));
      setText(knob, handle.text);
      if (handle.follows_clicks) {
        // A finger may be scrolling, so it moves the handle only by a tap.
        let touch;
        chart.plot.onpointerdown = (event) =>
          (touch = event.pointerType !== "mouse") || this.grab(knob, event, true);
        chart.plot.onclick = (event) =>
          touch !== false && this.move(knob, ...this.pointer(event, [0, 0]), false);
      }
      if (chart.where && knob !== this.held && !this.session.pending(handle.name))
        this.put(knob, handle.x, handle.y);
    }
  }

  makeKnob(name) {
    const knob = make("div", { tabIndex: 0, role: "slider", hidden: true });
    knob.onpointerdown = (event) => this.grab(knob, event);
    knob.onkeydown = (event) => {
      if (!(event.key in ARROWS)) return;
      event.preventDefault();
      let [across, up] = ARROWS[event.key].map((sign) => sign * (event.shiftKey ? 32 : 8));
      if (knob.handle.axes !== "xy") across = up = across + up;
      this.move(knob, knob.at[0] + across, knob.at[1] - up, false);
    };
    this.chart.area.append(knob);
    this.knobs.set(name, knob);
    return knob;
  }

  grab(knob, event, jump = false) {
    event.preventDefault();
    knob.setPointerCapture(event.pointerId);
    knob.focus({ preventScroll: true, focusVisible: false });
    this.held = knob;
    const grip = jump ? [0, 0] : this.pointer(event, knob.at);
    knob.onpointermove = (moved) => this.move(knob, ...this.pointer(moved, grip), true);
    knob.onpointerup = knob.onpointercancel = () => {
      knob.onpointermove = knob.onpointerup = knob.onpointercancel = this.held = null;
      this.chart.stale = true;
      this.session.release();
    };
    if (jump) knob.onpointermove(event);
  }

  pointer(event, [left, top]) {
    const box = this.chart.area.getBoundingClientRect();
    return [event.clientX - box.left - left, event.clientY - box.top - top];
  }

  move(knob, left, top, moving) {
    const { x, y } = this.chart.where;
    const { axes, name } = knob.handle;
    // A thousandth of a pixel is exact enough, and keeps links short.
    const value = (axis, pixel) => {
      const at = axis.value(clamp(pixel, axis.low, axis.high));
      const grain = Math.abs(axis.value(clamp(pixel, axis.low, axis.high) + 1e-3) - at);
      return +at.toPrecision(clamp(Math.ceil(Math.log10(Math.abs(at) / grain)), 1, 17));
    };
    const to = [
      axes.includes("x") ? value(x, left) : knob.handle.x,
      axes.includes("y") ? value(y, top) : knob.handle.y,
    ];
    this.put(knob, ...to);
    this.session.send(name, to, { moving, discrete: false });
  }

  put(knob, across, up) {
    const { x, y } = this.chart.where;
    knob.at = [clamp(x.pixel(across), x.low, x.high), clamp(y.pixel(up), y.low, y.high)];
    Object.assign(knob.style, { left: `${knob.at[0]}px`, top: `${knob.at[1]}px` });
    const [now, axis] = knob.handle.axes === "y" ? [up, y] : [across, x];
    [knob.ariaValueMin, knob.ariaValueMax] = [axis.low, axis.high]
      .map(axis.value)
      .sort((a, b) => a - b);
    knob.ariaValueNow = now;
    knob.ariaValueText = [...knob.handle.axes]
      .map((name) => `${name} ${{ x: across, y: up }[name].toPrecision(3)}`)
      .join(", ");
    knob.hidden = false;
  }

  asTraces() {
    return [...this.knobs.values()]
      .map((knob) => knob.handle)
      .filter(({ shape }) => shape !== "diamond")
      .map(({ x, y, colour, text }) => ({
        x: [x],
        y: [y],
        text: [text],
        mode: "markers+text",
        textposition: "top right",
        showlegend: false,
        marker: { color: colour, size: 11, line: { color: "white", width: 2 } },
      }));
  }

  remove() {
    for (const knob of this.knobs.values()) knob.remove();
    this.knobs.clear();
    if (this.chart?.handles === this)
      this.chart.handles = this.chart.plot.onpointerdown = this.chart.plot.onclick = null;
  }
}
