// Pointing at a chart and clicking on it, by mouse, finger or keyboard. The nearest part takes it.

import { written } from "./axes.js";
import { strip } from "./cells.js";
import { clamp, make, makeSvg, pointerIn } from "./dom.js";
import { inSight, path, zoomOf } from "./paint.js";
import { entry, isCells, parts, pixels, segments } from "./traces.js";

const REACH = { mouse: 12, finger: 24 }; // in pixels
const UNDERNEATH = 11; // the distance of a filled shape, so that what is drawn on it comes first
const TIP_OFFSET = 14;
const WALK = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

export const isLive = ({ meta }) => Boolean(meta?.event || meta?.point);

function toSegment([x, y], [[x1, y1], [x2, y2]]) {
  const dx = x2 - x1;
  const dy = y2 - y1;
  const along = clamp(((x - x1) * dx + (y - y1) * dy) / (dx * dx + dy * dy || 1), 0, 1);
  return Math.hypot(x1 + along * dx - x, y1 + along * dy - y);
}

// A ray from a point inside a shape crosses its outline an odd number of times.
function encloses(outline, [x, y]) {
  const crossed = outline.filter(
    ([[x1, y1], [x2, y2]]) => y1 > y !== y2 > y && x < x1 + ((y - y1) / (y2 - y1)) * (x2 - x1),
  );
  return crossed.length % 2 === 1;
}

// Each kind of target has a `middle`, an `outline` to light up, and a `distance` from a pixel.
// One that `isSmall` lights up even if it only has a tip, to show whose tip that is.

function disc(middle, radius) {
  const [x, y] = middle;
  const distance = (at) => Math.hypot(at[0] - x, at[1] - y) - radius; // below 0 inside it
  const outline = `<circle cx="${x}" cy="${y}" r="${radius + 2}"/>`;
  return { middle, distance, outline, isSmall: true };
}

function curve(points) {
  const stretches = segments(points);
  const [from, to] = stretches[Math.floor(stretches.length / 2)] ?? [[], []];
  return {
    middle: [(from[0] + to[0]) / 2, (from[1] + to[1]) / 2],
    outline: `<path d="${path(points)}"/>`,
    isSmall: true,
    distance: (at) => Math.min(...stretches.map((stretch) => toSegment(at, stretch))),
  };
}

function shape(points) {
  const outline = segments([...points, points[0]]);
  const distance = (at) => (encloses(outline, at) ? UNDERNEATH : Infinity);
  return { ...curve(points), distance, isSmall: false };
}

function cellsTarget(trace, layout, where) {
  const across = strip(trace.x, where.x);
  const up = strip(trace.y, where.y);
  const corner = ([right, down]) => [across.low + right * across.length, up.low + down * up.length];
  // biome-ignore format: a square
  const square = [[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]];
  const named = (axis, value) =>
    axis.ticktext?.[axis.tickvals.indexOf(value)] ?? written(value, axis, 3);
  const tip = ([left, top]) => {
    const column = across.cellAt(left);
    const row = up.cellAt(top);
    const { xaxis, yaxis } = layout;
    if (trace.hovertext) return entry(entry(trace.hovertext, row), column);
    if (xaxis.visible === false && !xaxis.ticktext) return "";
    const value = trace.z[row][column] ?? "none";
    return `${named(yaxis, trace.y[row])}, ${named(xaxis, trace.x[column])}: ${value}`;
  };
  return { ...shape(square.map(corner)), tip, value: trace.customdata?.[0] };
}

function partTargets(trace, part, where) {
  const points = pixels(part, where);
  const about = (index) => ({
    tip: () => entry(part.tip, index),
    value: part.values?.[index] ?? part.values?.[0],
  });
  const isEdge = trace.mode.includes("lines") && trace.meta?.pieces;
  if (isEdge || trace.mode === "lines")
    return [{ ...(trace.fillcolor ? shape : curve)(points), ...about(0) }];
  const radius = (index) => (zoomOf(where.font) * (entry(trace.marker?.size, index) ?? 14)) / 2;
  return inSight(points, where).flatMap((at, index) =>
    at ? [{ ...disc(at, radius(index)), ...about(index) }] : [],
  );
}

function targetsOf({ data, layout }, where, frame) {
  const ofTrace = (trace) => {
    if (isCells(trace)) return [cellsTarget(trace, layout, where)];
    const telling = parts(trace, frame).filter((part) => part.tip || isLive(trace));
    return telling.flatMap((part) => partTargets(trace, part, where));
  };
  return data.flatMap((trace) => ofTrace(trace).map((target) => ({ ...target, meta: trace.meta })));
}

// Of two that are as near, the one drawn later.
function nearest(targets, at, reach) {
  let best = null;
  let least = reach;
  for (const target of targets) {
    const distance = target.distance(at);
    if (distance > least) continue;
    best = target;
    least = distance;
  }
  return best;
}

// After a tip's first line, each line is a row of a table, with tabs between its cells.
function tipContent(words) {
  const [heading, ...lines] = words.split("\n");
  if (!lines.length) return [heading];
  const row = (line) => make("tr", {}, ...line.split("\t").map((cell) => make("td", {}, cell)));
  return [make("b", {}, heading), make("table", {}, ...lines.map(row))];
}

export class Pointer {
  tip = make("div", { className: "lr-tip", hidden: true, ariaLive: "polite" });
  halo = makeSvg();
  walked = -1; // the place, among the walkable targets, that the arrow keys have reached

  constructor(chart) {
    this.chart = chart;
    this.halo.classList.add("lr-halo");
    const { plot } = chart;
    plot.addEventListener(
      "pointermove",
      (event) => event.pointerType === "mouse" && this.hover(event),
    );
    plot.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && this.leave());
    plot.addEventListener("click", (event) => this.click(this.hover(event)));
    plot.addEventListener("keydown", (event) => this.pressed(event));
    plot.addEventListener("blur", () => this.leave());
  }

  // Worked out only when asked for, so that a drag pays nothing for them.
  get targets() {
    const { drawn, where, frame } = this.chart;
    this.known ??= drawn ? targetsOf(drawn, where, frame) : [];
    return this.known;
  }

  get walkable() {
    const live = this.targets.filter(isLive);
    return live.length ? live : this.targets.filter((target) => target.isSmall);
  }

  // The part that was lit may have gone, or moved.
  redrawn() {
    this.known = null;
    if (this.walked >= 0) this.light(this.walkable[this.walked]);
    else if (this.last) this.light(this.find(...this.last), this.last[0]);
  }

  // A part that answers comes before one that only has a tip.
  find(at, reach) {
    return nearest(this.targets.filter(isLive), at, reach) ?? nearest(this.targets, at, reach);
  }

  hover(event) {
    const at = pointerIn(this.chart.area, event);
    this.last = [at, event.pointerType === "touch" ? REACH.finger : REACH.mouse];
    this.walked = -1;
    const target = this.find(...this.last);
    this.light(target, at);
    this.point(target);
    return target;
  }

  leave() {
    this.last = null;
    this.pointed = null;
    this.walked = -1;
    this.light(null);
  }

  pressed(event) {
    const live = this.walkable;
    if (event.key in WALK && live.length) {
      const from = this.walked < 0 && WALK[event.key] < 0 ? 0 : this.walked;
      this.walked = (from + WALK[event.key] + live.length) % live.length;
      this.light(live[this.walked]);
      this.point(live[this.walked]);
    } else if (event.key === "Enter" || event.key === " ") {
      this.click(live[this.walked]);
    } else {
      return;
    }
    event.preventDefault();
  }

  point(target) {
    const name = target?.meta?.point;
    const pointed = JSON.stringify([name, target?.value]);
    if (name && pointed !== this.pointed) {
      this.chart.session.send(name, target.value, { discrete: false, undoable: false });
    }
    this.pointed = pointed;
  }

  click(target) {
    if (target?.meta?.event) this.chart.session.send(target.meta.event, target.value);
  }

  light(target, at = target?.middle) {
    const answers = Boolean(target) && isLive(target);
    this.halo.innerHTML = answers || target?.isSmall ? target.outline : "";
    this.chart.plot.style.cursor = answers ? "pointer" : "";
    const words = target?.tip(at) || "";
    this.tip.hidden = !words;
    if (words !== this.words) this.tip.replaceChildren(...tipContent(words));
    this.words = words;
    if (!words) return;
    const { width, height } = this.chart.where;
    const { offsetWidth, offsetHeight } = this.tip;
    const below = at[1] + TIP_OFFSET;
    const top = below + offsetHeight <= height ? below : at[1] - TIP_OFFSET - offsetHeight;
    this.tip.style.left = `${clamp(at[0] + TIP_OFFSET, 0, width - offsetWidth)}px`;
    this.tip.style.top = `${top}px`;
  }
}
