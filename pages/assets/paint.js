// Paints a Plotly figure of lines, points, labels and heat maps as SVG, many times sooner than
// Plotly would. The figure fixes its ranges.

import { clamp, escaped } from "./dom.js";

export const INK = "#1d2330"; // stand for the theme's text and background colours
export const PAPER = "#fffffe";
const THEMED = { [INK]: "currentColor", [PAPER]: "var(--lr-paper)" };
const DASHES = { solid: "none", dash: "8 6", dot: "2.5 4", dashdot: "8 4 2 4" };
const SYMBOLS = {
  // of radius 1
  circle: "M1,0A1,1 0 1,1 -1,0A1,1 0 1,1 1,0Z",
  diamond: "M1.3,0L0,1.3L-1.3,0L0,-1.3Z",
  x: "M0,.5L.6,1.1L1.1,.6L.5,0L1.1,-.6L.6,-1.1L0,-.5L-.6,-1.1L-1.1,-.6L-.5,0L-1.1,.6L-.6,1.1Z",
  square: "M1,1H-1V-1H1Z",
  triangle: "M0,-1.2L1.15,.8H-1.15Z",
  star: "M0,-1.4L.31,-.43H1.33L.51,.17L.82,1.13L0,.53L-.82,1.13L-.51,.17L-1.33,-.43H-.31Z",
};
const LETTER = 0.55; // the width of one, as a share of the font's size
let hatches = 0;

export const themed = (colour) => THEMED[colour] ?? colour;
const entry = (value, index) => (Array.isArray(value) ? value[index] : value);
const quoted = (text) => escaped(text).replaceAll('"', "&quot;");

export const paintable = ({ data, layout }) =>
  layout.xaxis.range &&
  layout.yaxis.range &&
  data.every(
    (trace) => ["scatter", "heatmap"].includes(trace.type) && !trace.error_x && !trace.error_y,
  );

// A trace's parts in one frame: its pieces, or else the whole of it.
export function parts(trace, frame) {
  const pieces = trace.meta?.pieces;
  if (!pieces)
    return [
      { x: trace.x, y: trace.y, text: trace.text, tip: trace.hovertext, value: trace.customdata },
    ];
  return pieces
    .filter(([, , start, stop]) => start <= frame && frame < (stop ?? Infinity))
    .map(([x, y, , , text, value]) => ({
      x,
      y,
      text,
      tip: trace.mode === "text" ? "" : text,
      value: [value],
    }));
}

function written(value, axis) {
  if (axis.tickformat?.match(/[%p]$/)) return `${written(100 * value, {})}%`;
  const size = Math.abs(value);
  if (size && (size < 1e-4 || size >= 1e6)) {
    const [factor, power] = (+value.toPrecision(6)).toExponential().split("e");
    const raised = [...`${+power}`].map((digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[digit] ?? "⁻").join("");
    return `${factor === "1" ? "" : `${factor.replace("-", "−")}×`}10${raised}`;
  }
  return `${+value.toPrecision(10)}`.replace("-", "−");
}

// About `count` round values within the range, each with its text.
function ticks(axis, range, count) {
  const [low, high] = range.toSorted((a, b) => a - b);
  const log = axis.type === "log";
  const inside = (value) =>
    (log ? Math.log10(value) : value) >= low - 1e-9 * (high - low) &&
    (log ? Math.log10(value) : value) <= high + 1e-9 * (high - low);
  if (axis.visible === false) return [];
  if (axis.tickvals)
    return axis.tickvals
      .map((value, i) => [value, axis.ticktext[i]])
      .filter(([value]) => inside(value));
  const rough = (high - low) / Math.max(count, 2);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(
    unit * [1, 2, 5, 10].find((each) => each * unit >= rough * 0.85),
    log ? 1 : (axis.dtick ?? 0),
  );
  const first = Math.floor(low / step);
  const values = Array.from(
    { length: Math.min((high - low) / step + 2, 60) },
    (_, i) => (first + i) * step,
  );
  const between = rough < 0.4 ? [1, 2, 5] : [1];
  return (log ? values.flatMap((power) => between.map((each) => each * 10 ** power)) : values)
    .filter(inside)
    .map((value) => [value, written(value, axis)]);
}

// Between values and pixels, where `from` and `to` are the pixels of the range's ends.
function scale(axis, range, from, to) {
  const log = axis.type === "log";
  const slope = (to - from) / (range[1] - range[0]);
  const pixel = (value) =>
    from + slope * ((log ? Math.log10(Math.max(value, 1e-300)) : value) - range[0]);
  const value = (at) => {
    const straight = range[0] + (at - from) / slope;
    return log ? 10 ** straight : straight;
  };
  return { pixel, value, range, low: Math.min(from, to), high: Math.max(from, to) };
}

export function scales({ xaxis, yaxis }, width, height, font) {
  const room = (axis, forTicks) =>
    axis.visible === false ? 4 : forTicks + (axis.title?.text ? 1.35 * font : 0);
  const longest = Math.max(
    yaxis.tickvals ? 0 : 3,
    ...ticks(yaxis, yaxis.range, height / 70).map(([, text]) => text.length),
  );
  const box = [
    Math.min(room(yaxis, (longest * LETTER + 0.7) * font), width / 2),
    width - (xaxis.visible === false ? 4 : font),
    height - room(xaxis, xaxis.tickvals?.length === 0 ? 4 : 1.5 * font),
    yaxis.visible === false ? 4 : 0.6 * font,
  ];
  const [ends, ranges] = [
    [box.slice(0, 2), box.slice(2)],
    [xaxis.range, yaxis.range],
  ];
  if (yaxis.scaleanchor) {
    const stretched = ([a, b], by) =>
      [-1, 1].map((side) => (a + b) / 2 + (side * by * (b - a)) / 2);
    const density = ends.map(([a, b], i) => Math.abs((b - a) / (ranges[i][1] - ranges[i][0])));
    const [slack, by] = [
      density[0] > density[1] ? 0 : 1,
      Math.max(...density) / Math.min(...density),
    ];
    if (xaxis.constrain === "domain") ends[slack] = stretched(ends[slack], 1 / by);
    else ranges[slack] = stretched(ranges[slack], by);
  }
  return { x: scale(xaxis, ranges[0], ...ends[0]), y: scale(yaxis, ranges[1], ...ends[1]) };
}

function axes({ xaxis, yaxis }, { x, y }, font) {
  const text = (words, at, anchor = "middle", turn = "") =>
    `<text transform="translate(${at})${turn}" text-anchor="${anchor}">${escaped(words)}</text>`;
  const rule = (axis, value, d) =>
    axis.zeroline && !value
      ? `<path class="lr-zero" d="${d}"/>`
      : axis.showgrid === false
        ? ""
        : `<path class="lr-rule" d="${d}"/>`;
  let [svg, free, last, widest] = ["", -Infinity, Infinity, 0];
  const across = ticks(xaxis, x.range, (x.high - x.low) / (5.5 * font));
  const half = (Math.max(...across.map(([, words]) => words.length)) * LETTER * font) / 2;
  for (const [value, words] of across) {
    const at = x.pixel(value);
    svg += rule(xaxis, value, `M${at},${y.low}V${y.high}`);
    if (at - half < free) continue; // it would run into the one before
    svg += text(words, [at, y.high + 0.85 * font]);
    free = at + half + 3;
  }
  for (const [value, words] of ticks(yaxis, y.range, (y.high - y.low) / (3.2 * font))) {
    const at = y.pixel(value);
    svg += rule(yaxis, value, `M${x.low},${at}H${x.high}`);
    if (Math.abs(at - last) < font) continue;
    svg += text(words, [x.low - 0.35 * font, at], "end");
    [last, widest] = [at, Math.max(widest, words.length)];
  }
  const title = (axis) => axis.visible !== false && axis.title?.text;
  const left = Math.max(0.7 * font, x.low - (Math.max(widest, 3) * LETTER + 1.4) * font);
  if (title(xaxis))
    svg += text(title(xaxis), [(x.low + x.high) / 2, y.high + (free < 0 ? 0.9 : 2.1) * font]);
  if (title(yaxis))
    svg += text(title(yaxis), [left, (y.low + y.high) / 2], "middle", "rotate(-90)");
  return svg;
}

function path({ x: xs, y: ys }, { x, y }) {
  let [d, pen] = ["", "M"];
  for (let i = 0; i < xs.length; i++) {
    const gap = xs[i] === null || ys[i] === null;
    if (!gap)
      d += `${pen}${Math.round(10 * x.pixel(xs[i])) / 10},${Math.round(10 * y.pixel(ys[i])) / 10}`;
    pen = gap ? "M" : "L";
  }
  return d;
}

export function stroke({ line, fillcolor, fillpattern }, d, zoom, more = "") {
  const id = fillpattern && `lr-hatch-${hatches++}`;
  const hatch = id
    ? `<pattern id="${id}" patternUnits="userSpaceOnUse" width="7" height="7"><rect width="7" height="7"
    fill="${fillcolor}"/><path d="M0,7L7,0" stroke="${themed(fillpattern.fgcolor)}"/></pattern>`
    : "";
  return `${hatch}<path d="${d}" fill="${id ? `url(#${id})` : (themed(fillcolor) ?? "none")}" stroke="${themed(line.color)}"
    stroke-width="${line.width * zoom}" stroke-dasharray="${DASHES[line.dash]}" ${more}/>`;
}

export function mark({ symbol, size, color, line }, index, at, zoom, more = "") {
  const [radius, colour] = [(entry(size, index) * zoom) / 2, themed(entry(color, index))];
  const open = symbol.endsWith("-open");
  return `<path d="${SYMBOLS[symbol.split("-")[0]]}" transform="translate(${at})scale(${radius})"
    fill="${open ? "transparent" : colour}" stroke="${open ? colour : (themed(entry(line?.color, index)) ?? "none")}"
    stroke-width="${(entry(line?.width, index) ?? 1.6) / radius}" ${more}/>`;
}

function label({ textposition, textfont }, words, index, [left, top], font) {
  const [up, across] = entry(textposition ?? "middle center", index).split(" ");
  const [anchor, shift] = { left: ["end", -0.4], center: ["middle", 0], right: ["start", 0.4] }[
    across
  ];
  const lift = { top: -0.85, middle: 0, bottom: 0.85 }[up];
  return `<text x="${left + shift * font}" y="${top + lift * font}" text-anchor="${anchor}" class="lr-label"
    fill="${themed(entry(textfont?.color, index) ?? INK)}" font-weight="${textfont?.weight ?? 400}">${escaped(words)}</text>`;
}

function heatmap({ z, zmin, zmax, colorscale, texttemplate }, { x, y }, font) {
  const stops = colorscale.map(([, colour]) => colour.match(/[\d.]+/g).map(Number));
  const image = new ImageData(z[0].length, z.length);
  const shades = new Uint32Array(
    Uint8ClampedArray.from({ length: 4 * 255 }, (_, i) => {
      const at = ((i >> 2) / 254.001) * (stops.length - 1);
      const [from, to] = [stops[Math.floor(at)][i % 4], stops[Math.floor(at) + 1][i % 4]];
      return (from + (at % 1) * (to - from)) * (i % 4 === 3 ? 255 : 1);
    }).buffer,
  );
  const pixels = new Uint32Array(image.data.buffer);
  z.forEach((row, j) =>
    row.forEach((value, i) => {
      if (value !== null)
        pixels[j * row.length + i] =
          shades[Math.round(254 * clamp((value - zmin) / (zmax - zmin), 0, 1))];
    }),
  );
  const canvas = Object.assign(document.createElement("canvas"), {
    width: image.width,
    height: image.height,
  });
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
  const numbers =
    texttemplate && (x.high - x.low) / z[0].length > 2.6 * font
      ? z.flatMap((row, j) =>
          row.map(
            (value, i) =>
              `<text x="${x.pixel(i)}" y="${y.pixel(j)}" text-anchor="middle">${value?.toFixed(2).replace("-", "−") ?? ""}</text>`,
          ),
        )
      : [];
  return `<image href="${canvas.toDataURL()}" x="${x.low}" y="${y.low}" width="${x.high - x.low}"
    height="${y.high - y.low}" preserveAspectRatio="none" data-cells=""/>${numbers.join("")}`;
}

export function paint(traces, layout, where, frame, font) {
  const { x, y } = where;
  const zoom = font / 14;
  let [shapes, over] = ["", ""]; // marks and labels may overhang the plot's edge
  for (const trace of traces) {
    if (trace.type === "heatmap") {
      shapes += heatmap(trace, where, font);
      continue;
    }
    const opacity = trace.opacity ? `opacity="${trace.opacity}"` : "";
    for (const part of parts(trace, frame)) {
      const live = (index) =>
        (entry(part.tip, index) ? `data-tip="${quoted(entry(part.tip, index))}" ` : "") +
        (trace.meta?.event
          ? `data-event="${quoted(JSON.stringify([trace.meta.event, part.value[index] ?? part.value[0]]))}"`
          : "");
      if (trace.mode.includes("lines")) {
        const d = path(part, where);
        shapes += stroke(trace, d, zoom, opacity);
        if (trace.mode === "lines" && live(0))
          shapes += `<path class="${trace.fillcolor ? "lr-patch" : "lr-reach"}" d="${d}" ${live(0)}/>`;
      }
      if (trace.mode === "lines") continue;
      part.x.forEach((across, index) => {
        const at = [x.pixel(across), y.pixel(part.y[index])];
        const outside =
          at[0] < x.low - font ||
          at[0] > x.high + font ||
          at[1] < y.low - font ||
          at[1] > y.high + font;
        if (across === null || part.y[index] === null || outside) return;
        if (trace.marker) over += mark(trace.marker, index, at, zoom, `${opacity} ${live(index)}`);
        if (trace.mode.includes("text"))
          over += label(trace, entry(part.text, index), index, at, font);
      });
    }
  }
  const box = [x.low, y.low, Math.max(x.high - x.low, 0), Math.max(y.high - y.low, 0)];
  return `<g class="lr-axes">${axes(layout, where, font)}</g><svg class="lr-shapes" x="${box[0]}" y="${box[1]}"
    width="${box[2]}" height="${box[3]}" viewBox="${box}">${shapes}</svg><g class="lr-marks">${over}</g>`;
}
