// Points over a chart that move by pointer, touch or arrow keys.

import { clamp, make, pointerIn, setText } from "./dom.js";
import { themed } from "./traces.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const KEY_PIXELS = { plain: 8, shifted: 32 };
const EXACT_PIXELS = 1e-3; // exact enough, and it keeps links short

// The value at a pixel, with no more digits than tell it from its neighbours.
function valueAt(scale, pixel) {
  const inside = clamp(pixel, scale.low, scale.high);
  const value = scale.value(inside);
  const grain = Math.abs(scale.value(inside + EXACT_PIXELS) - value);
  const digits = Math.ceil(Math.log10(Math.abs(value) / grain));
  return +value.toPrecision(clamp(digits, 1, 17));
}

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
    if (!chart) return;
    this.chart = chart;
    chart.handles = this;
    const shown = this.spec.handles.filter(({ layer }) => !this.stage.hidden.includes(layer));
    for (const [name, knob] of this.knobs) {
      if (shown.some((handle) => handle.name === name)) continue;
      knob.remove();
      this.knobs.delete(name);
    }
    for (const handle of shown) this.show(handle);
    const follower = shown.find((handle) => handle.follows_clicks && !handle.fixed);
    this.followClicks(this.knobs.get(follower?.name));
  }

  show(handle) {
    const knob = this.knobs.get(handle.name) ?? this.makeKnob(handle.name);
    const { label, shape, fixed } = handle;
    Object.assign(knob, {
      handle,
      className: `lr-${fixed ? "marker" : "handle"} lr-${shape}`,
      title: label,
      ariaLabel: label,
      inert: Boolean(fixed), // no pointer, key or screen reader finds it
      role: fixed ? null : "slider",
    });
    knob.style.setProperty("--colour", themed(handle.colour));
    setText(knob, handle.text);
    const userIsAhead = knob === this.held || this.session.pending(handle.name);
    if (this.chart.where && !userIsAhead) this.put(knob, handle.x, handle.y);
  }

  // A mouse takes the knob as soon as it is pressed. A finger may be scrolling, so it must tap.
  followClicks(knob) {
    const { plot, area } = this.chart;
    const press = (event) => {
      this.pressedByMouse = event.pointerType === "mouse";
      if (!this.pressedByMouse) return;
      this.grab(knob, event, [0, 0]);
      knob.onpointermove(event);
    };
    const tap = (event) => {
      if (!this.pressedByMouse) this.move(knob, ...pointerIn(area, event), false);
    };
    plot.onpointerdown = knob ? press : null;
    plot.onclick = knob ? tap : null;
  }

  makeKnob(name) {
    const knob = make("div", { tabIndex: 0, hidden: true });
    knob.onpointerdown = (event) => {
      const [left, top] = pointerIn(this.chart.area, event);
      this.grab(knob, event, [left - knob.at[0], top - knob.at[1]]);
    };
    knob.onkeydown = (event) => event.key in ARROWS && this.nudge(knob, event);
    this.chart.area.append(knob);
    this.knobs.set(name, knob);
    return knob;
  }

  // A knob on one axis answers to all four arrows, as a slider does.
  nudge(knob, event) {
    event.preventDefault();
    const pixels = event.shiftKey ? KEY_PIXELS.shifted : KEY_PIXELS.plain;
    const [right, up] = ARROWS[event.key].map((sign) => sign * pixels);
    const [dx, dy] = knob.handle.axes === "xy" ? [right, up] : [right + up, right + up];
    this.move(knob, knob.at[0] + dx, knob.at[1] - dy, false);
    return true;
  }

  // `grip` is where the knob is held, from its middle.
  grab(knob, event, grip) {
    event.preventDefault();
    knob.setPointerCapture(event.pointerId);
    knob.focus({ preventScroll: true, focusVisible: false });
    this.held = knob;
    this.chart.pointer.leave();
    const drag = (moved) => {
      const [left, top] = pointerIn(this.chart.area, moved);
      this.move(knob, left - grip[0], top - grip[1], true);
    };
    const drop = () => {
      Object.assign(knob, { onpointermove: null, onpointerup: null, onpointercancel: null });
      this.held = null;
      this.chart.stale = true;
      this.session.release();
    };
    Object.assign(knob, { onpointermove: drag, onpointerup: drop, onpointercancel: drop });
  }

  move(knob, left, top, moving) {
    const { where } = this.chart;
    const { axes, name, x, y } = knob.handle;
    const across = axes.includes("x") ? valueAt(where.x, left) : x;
    const up = axes.includes("y") ? valueAt(where.y, top) : y;
    this.put(knob, across, up);
    this.session.send(name, [across, up], { moving, discrete: false });
  }

  put(knob, across, up) {
    const { x, y } = this.chart.where;
    knob.at = [clamp(x.pixel(across), x.low, x.high), clamp(y.pixel(up), y.low, y.high)];
    Object.assign(knob.style, { left: `${knob.at[0]}px`, top: `${knob.at[1]}px` });
    const values = { x: across, y: up };
    const axes = [...knob.handle.axes];
    const scale = this.chart.where[axes[0]];
    const ends = [scale.low, scale.high].map(scale.value);
    Object.assign(knob, {
      hidden: false,
      ariaValueMin: Math.min(...ends),
      ariaValueMax: Math.max(...ends),
      ariaValueNow: values[axes[0]],
      ariaValueText: axes.map((name) => `${name} ${values[name].toPrecision(3)}`).join(", "),
    });
  }

  // For an exported image. Diamonds only shape what is drawn anyway.
  asTraces() {
    const handles = [...this.knobs.values()].map((knob) => knob.handle);
    return handles
      .filter(({ shape }) => shape !== "diamond")
      .map(({ x, y, colour, text }) => ({
        x: [x],
        y: [y],
        text: [text],
        mode: "markers+text",
        textposition: "top right",
        marker: { symbol: "circle", color: colour, size: 11, line: { color: "white", width: 2 } },
      }));
  }

  remove() {
    for (const knob of this.knobs.values()) knob.remove();
    this.knobs.clear();
    if (this.chart?.handles !== this) return;
    this.followClicks(null);
    this.chart.handles = null;
  }
}
