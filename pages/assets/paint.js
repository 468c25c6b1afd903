// Paints a figure of lines, points, labels and cells as SVG, within a frame of a drag.
// The SVG needs no style sheet, so the screen and an exported image are the same picture.

import { paintAxes } from "./axes.js";
import { paintCells, shadeStops } from "./cells.js";
import { escaped } from "./dom.js";
import { paintLabels } from "./labels.js";
import { entry, INK, isCells, parts, pixels, segments, themed } from "./traces.js";

const PLAIN_FONT_SIZE = 14; // widths and sizes are given for it, and grow with the font
const DASHES = { solid: [], dash: [8, 6], dot: [2.5, 4], dashdot: [8, 4, 2, 4] };
// The corners of each symbol of radius 1, as x, y, x, y…
// biome-ignore format: one shape a line
const CORNERS = {
  diamond: [1.3, 0, 0, 1.3, -1.3, 0, 0, -1.3],
  square: [1, 1, -1, 1, -1, -1, 1, -1],
  triangle: [0, -1.2, 1.15, .8, -1.15, .8],
  x: [0, .5, .6, 1.1, 1.1, .6, .5, 0, 1.1, -.6, .6, -1.1, 0, -.5, -.6, -1.1, -1.1, -.6, -.5, 0, -1.1, .6, -.6, 1.1],
  star: [0, -1.4, .31, -.43, 1.33, -.43, .51, .17, .82, 1.13, 0, .53, -.82, 1.13, -.51, .17, -1.33, -.43, -.31, -.43],
};
export const SWATCH = { width: 22, height: 14 };
let definitions = 0; // numbers the patterns and gradients, whose names the whole page shares

export const zoomOf = (font) => font.size / PLAIN_FONT_SIZE;
const tenth = (pixel) => Math.round(10 * pixel) / 10;

export function path(points) {
  let d = "";
  let pen = "M";
  for (const point of points) {
    if (point) d += `${pen}${tenth(point[0])},${tenth(point[1])}`;
    pen = point ? "L" : "M";
  }
  return d;
}

function stroke({ line, fillcolor, fillpattern }, d, zoom, more = "") {
  let fill = themed(fillcolor) ?? "none";
  let hatch = "";
  if (fillpattern) {
    const id = `lr-hatch-${definitions++}`;
    hatch = `<pattern id="${id}" patternUnits="userSpaceOnUse" width="7" height="7">
      <rect width="7" height="7" fill="${fill}"/>
      <path d="M0,7L7,0" stroke="${themed(fillpattern.fgcolor)}"/></pattern>`;
    fill = `url(#${id})`;
  }
  const dashes = DASHES[line.dash].map((length) => length * zoom).join(" ") || "none";
  return `${hatch}<path d="${d}" fill="${fill}" stroke="${themed(line.color)}"
    stroke-width="${line.width * zoom}" stroke-dasharray="${dashes}" ${more}/>`;
}

function markerStyle({ symbol, color, line }, index) {
  const colour = themed(entry(color, index));
  const width = `stroke-width="${entry(line?.width, index) ?? 1.6}"`;
  if (entry(symbol, index).endsWith("-open")) return `fill="none" stroke="${colour}" ${width}`;
  return `fill="${colour}" stroke="${themed(entry(line?.color, index)) ?? "none"}" ${width}`;
}

function mark({ symbol, size }, index, [x, y], zoom, more) {
  const radius = (entry(size, index) * zoom) / 2;
  const corners = CORNERS[entry(symbol, index).split("-")[0]];
  if (!corners) return `<circle cx="${tenth(x)}" cy="${tenth(y)}" r="${tenth(radius)}" ${more}/>`;
  const points = corners.map((value, i) => tenth((i % 2 ? y : x) + radius * value));
  return `<polygon points="${points}" ${more}/>`;
}

// Points that look alike share one style, which keeps a cloud of samples quick.
function marks({ marker, opacity = 1 }, points, zoom, tag) {
  const varies = [marker.color, marker.symbol, marker.line?.color, marker.line?.width].some(
    Array.isArray,
  );
  const own = (index) => `${varies ? markerStyle(marker, index) : ""} ${tag(index)}`;
  const each = points.map((at, index) => (at ? mark(marker, index, at, zoom, own(index)) : ""));
  const shared = varies ? "" : markerStyle(marker, 0);
  return `<g opacity="${opacity}" ${shared}>${each.join("")}</g>`;
}

function labelsOf({ textposition = "middle center", textfont }, { text }, points) {
  const label = (at, index) => ({
    at,
    words: `${entry(text, index) ?? ""}`,
    position: entry(textposition, index),
    colour: themed(entry(textfont?.color, index) ?? INK),
    weight: textfont?.weight ?? 400,
  });
  return points.map(label).filter(({ at, words }) => at && words);
}

// Points more than `overhang` pixels outside the plot become breaks.
export function inSight(points, { x, y }, overhang = 1) {
  const near = (pixel, { low, high }) => low - overhang <= pixel && pixel <= high + overhang;
  return points.map((at) => (at && near(at[0], x) && near(at[1], y) ? at : null));
}

// Says in the page what a click on a part sends.
const clickTag =
  ({ meta }, { values }) =>
  (index) =>
    meta?.event
      ? `data-event="${escaped(JSON.stringify([meta.event, values[index] ?? values[0]]))}"`
      : "";

// Heat maps and pictures lie under all else. On screen the chart keeps them from frame to frame.
export const paintPictures = (data, where) =>
  data
    .filter(isCells)
    .map((trace) => paintCells(trace, where))
    .join("");

// With `still`, labels also step off the lines, which in a moving picture would make them jump.
export function paint({ data, layout }, where, frame, still = false) {
  const zoom = zoomOf(where.font);
  const labels = [];
  const lines = [];
  let clipped = still ? paintPictures(data, where) : "";
  let over = "";
  for (const trace of data.filter((each) => !isCells(each))) {
    for (const part of parts(trace, frame)) {
      const points = pixels(part, where);
      const tag = clickTag(trace, part);
      if (trace.mode.includes("lines")) {
        clipped += stroke(trace, path(points), zoom, `opacity="${trace.opacity ?? 1}" ${tag(0)}`);
        if (still && trace.line.width) lines.push(...segments(points));
      }
      if (trace.marker) over += marks(trace, inSight(points, where), zoom, tag);
      if (trace.mode.includes("text"))
        labels.push(...labelsOf(trace, part, inSight(points, where, where.font.size)));
    }
  }
  const { x, y } = where;
  const box = [x.low, y.low, x.high - x.low, y.high - y.low];
  return `<g fill="currentColor" fill-rule="evenodd" stroke-linejoin="round">
    <g class="lr-axes">${paintAxes(layout, where)}</g>
    <svg class="lr-shapes" x="${box[0]}" y="${box[1]}" width="${box[2]}" height="${box[3]}"
      viewBox="${box}">${clipped}</svg>
    <g class="lr-marks">${over}${paintLabels(labels, where, lines)}</g></g>`;
}

function swatch(trace) {
  const { width, height } = SWATCH;
  const line = trace.line && { ...trace.line, width: Math.min(trace.line.width, height / 2) };
  if (trace.fillcolor) return stroke({ ...trace, line }, `M1,2H${width - 1}V${height - 2}H1Z`, 1);
  if (line) return stroke({ line }, `M0,${height / 2}H${width}`, 1);
  const marker = { symbol: "square", color: INK, ...trace.marker, size: 10 };
  return mark(marker, 0, [width / 2, height / 2], 1, markerStyle(marker, 0));
}

function ramp(trace, width, ink) {
  const id = `lr-hatch-${definitions++}`;
  const stops = shadeStops(trace, ink).map(
    ([red, green, blue, opacity], index, all) => `<stop offset="${index / (all.length - 1)}"
      stop-color="rgb(${red},${green},${blue})" stop-opacity="${opacity}"/>`,
  );
  return `<linearGradient id="${id}">${stops.join("")}</linearGradient>
    <rect y="2" width="${width}" height="${SWATCH.height - 4}" rx="2" fill="url(#${id})"/>`;
}

// The legend. Each entry is a swatch of some `width`, with words `before` and `after` it.
export function keys(traces, ink) {
  const found = new Map();
  for (const trace of traces) {
    if (trace.showscale) {
      const [before, after] = trace.colorbar.ticktext;
      const width = 4 * SWATCH.width;
      found.set(before + after, { before, after, width, svg: ramp(trace, width, ink) });
    } else if (trace.showlegend) {
      found.set(trace.name, {
        before: "",
        after: trace.name,
        width: SWATCH.width,
        svg: swatch(trace),
      });
    }
  }
  return [...found.values()];
}
