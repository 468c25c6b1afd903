// A figure's axes: their ranges, their ticks, and the scales between values and pixels.
// As in Plotly, a log axis gives its range in powers of ten.

import { clamp, svgText, textWidth } from "./dom.js";
import { isCells } from "./traces.js";

// Lengths are in units of the font's size.
const TICK_SPACING = { across: 5.5, up: 3.2 };
const TICK_GAP = 0.4; // between a tick's text and the plot, or the next text
const TICK_ROW = 1.5;
const TITLE_ROW = 1.4;
const LEAST_TICK_WIDTH = 1.6; // so that the plot stays put while its ticks change
const BARE_MARGIN = 0.3;

const MOST_TICKS = 60;
const ROOM_FOR_TWO_AND_FIVE = 2.5; // ticks a decade, from which a log axis has 1, 2 and 5
const FITTED_MARGIN = 0.05; // of a range that is fitted to the data

const isLog = (axis) => axis.type === "log";
const isShown = (axis) => axis.visible !== false;
const straight = (axis, value) => (isLog(axis) ? Math.log10(Math.max(value, 1e-300)) : value);
const titleOf = (axis) => (isShown(axis) && axis.title?.text) || "";

// The layout, with a range for each axis that was given none.
export function ranged({ data, layout }) {
  const fitted = (axis, name) => {
    if (axis.range) return axis;
    const values = data
      .flatMap((trace) => coordinates(trace, name))
      .filter((value) => value !== null && (value > 0 || !isLog(axis)))
      .map((value) => straight(axis, value))
      .sort((a, b) => a - b);
    const low = values[0] ?? 0;
    const high = values.at(-1) ?? 1;
    const margin = FITTED_MARGIN * (high - low || Math.abs(high) || 1);
    return { ...axis, range: [low - margin, high + margin] };
  };
  return { ...layout, xaxis: fitted(layout.xaxis, "x"), yaxis: fitted(layout.yaxis, "y") };
}

function coordinates(trace, name) {
  if (isCells(trace) || !trace.meta?.pieces) return trace[name];
  return trace.meta.pieces.flatMap(([x, y]) => ({ x, y })[name]);
}

export function written(value, axis = {}, digits = 10) {
  if (axis.tickformat?.match(/[%p]$/)) return `${written(100 * value, {}, digits)}%`;
  const rounded = +value.toPrecision(digits);
  const size = Math.abs(rounded);
  if (!size || (1e-4 <= size && size < 1e6)) return `${rounded}`.replace("-", "−");
  const [factor, power] = rounded.toExponential().split("e");
  const raised = [...`${+power}`].map((digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[digit] ?? "⁻").join("");
  return `${factor === "1" ? "" : `${factor.replace("-", "−")}×`}10${raised}`;
}

// About `count` multiples of 1, 2 or 5 times a power of ten, which cover low to high.
function multiples(low, high, count, leastStep = 0) {
  const rough = (high - low) / Math.max(count, 2);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const nearlyRough = 0.85 * rough;
  const step = Math.max(unit * [1, 2, 5, 10].find((by) => by * unit >= nearlyRough), leastStep);
  const first = Math.floor(low / step);
  const length = Math.min((high - low) / step + 2, MOST_TICKS);
  return Array.from({ length }, (_, index) => (first + index) * step);
}

// Sets of round values to try as ticks, the sparsest first.
function* tickChoices(axis, low, high, count) {
  const counts = [0, 1, 2, 4].map((more) => Math.max(count, 2) + more);
  if (isLog(axis)) {
    const powers = (wanted) => multiples(low, high, wanted, 1).map((power) => 10 ** power);
    const roomInADecade = count / (high - low);
    if (roomInADecade < ROOM_FOR_TWO_AND_FIVE) yield* counts.map(powers);
    yield powers(counts.at(-1)).flatMap((power) => [power, 2 * power, 5 * power]);
  }
  const ends = isLog(axis) ? [10 ** low, 10 ** high] : [low, high];
  for (const wanted of counts) yield multiples(...ends, wanted, axis.dtick);
}

// [value, text] of about `count` ticks, and of at least two.
function ticks(axis, range, count) {
  if (!isShown(axis)) return [];
  const [low, high] = range.toSorted((a, b) => a - b);
  const slack = 1e-9 * (high - low);
  const inside = ([value]) =>
    low - slack <= straight(axis, value) && straight(axis, value) <= high + slack;
  if (axis.tickvals) {
    return axis.tickvals.map((value, index) => [value, axis.ticktext[index]]).filter(inside);
  }
  let found;
  for (const values of tickChoices(axis, low, high, count)) {
    found = values.map((value) => [value, written(value, axis)]).filter(inside);
    if (found.length >= 2) break;
  }
  return found;
}

// Between values and pixels, where `from` and `to` are the pixels of the range's ends.
function scale(axis, range, [from, to]) {
  const slope = (to - from) / (range[1] - range[0]);
  return {
    range,
    low: Math.min(from, to),
    high: Math.max(from, to),
    pixel: (value) => from + slope * (straight(axis, value) - range[0]),
    value(pixel) {
      const along = range[0] + (pixel - from) / slope;
      return isLog(axis) ? 10 ** along : along;
    },
  };
}

const upTicks = (axis, range, height, font) =>
  ticks(axis, range, height / (TICK_SPACING.up * font.size));

function tickWidth(found, font) {
  const widths = found.map(([, text]) => textWidth(text, font));
  return Math.max(found.length ? LEAST_TICK_WIDTH * font.size : 0, ...widths);
}

// The plot's edges in pixels, [[left, right], [bottom, top]], with room for ticks and titles.
function edges({ xaxis, yaxis }, width, height, font) {
  const em = font.size;
  const bare = BARE_MARGIN * em;
  const titleRow = (axis) => (titleOf(axis) ? TITLE_ROW * em : 0);
  const hasTickRow = isShown(xaxis) && xaxis.tickvals?.length !== 0;
  const bottom = height - titleRow(xaxis) - (hasTickRow ? TICK_ROW * em : bare);
  const top = isShown(yaxis) ? 2 * bare : bare;
  const forTicks = tickWidth(upTicks(yaxis, yaxis.range, bottom - top, font), font);
  const left = Math.min(titleRow(yaxis) + forTicks + TICK_GAP * em, width / 2);
  const right = width - (isShown(xaxis) ? em : bare);
  return [
    [left, right],
    [bottom, top],
  ];
}

// Where things go in a chart of this size: its two scales, the size itself, and the font.
export function scales(layout, width, height, font) {
  const { xaxis, yaxis } = layout;
  const ends = edges(layout, width, height, font);
  const ranges = [xaxis.range, yaxis.range];
  if (yaxis.scaleanchor) {
    // A unit must be as long across as up, so the axis with more pixels to the unit gives way.
    const density = ends.map(([a, b], i) => Math.abs((b - a) / (ranges[i][1] - ranges[i][0])));
    const roomier = density[0] > density[1] ? 0 : 1;
    const excess = Math.max(...density) / Math.min(...density);
    if (xaxis.constrain === "domain") ends[roomier] = stretched(ends[roomier], 1 / excess);
    else ranges[roomier] = stretched(ranges[roomier], excess);
  }
  const x = scale(xaxis, ranges[0], ends[0]);
  const y = scale(yaxis, ranges[1], ends[1]);
  return { x, y, width, height, font };
}

const stretched = ([a, b], by) => [-1, 1].map((side) => (a + b) / 2 + (side * by * (b - a)) / 2);

function gridLine(axis, value, path) {
  if (axis.zeroline && !value) return `<path stroke="#8890a0" d="${path}"/>`;
  return axis.showgrid === false ? "" : `<path stroke="#8890a0" opacity=".16" d="${path}"/>`;
}

// A title that is longer than the chart is set smaller, and none hangs over an edge.
function title(words, middle, room, font, placed) {
  if (!words) return "";
  const natural = textWidth(words, font);
  const length = Math.min(natural, room);
  const at = clamp(middle, length / 2, room - length / 2);
  return placed(at, `font-size="${(font.size * length) / natural}"`);
}

// Every text, or else every second or third: as many as keep a `gap` between them.
function thinned(boxes, gap) {
  const sorted = boxes.toSorted((a, b) => a.at - b.at);
  const areApart = (a, b) => b.at - a.at >= a.half + b.half + gap;
  for (let stride = 1; ; stride++) {
    const kept = sorted.filter((_, index) => index % stride === 0);
    if (kept.slice(1).every((box, index) => areApart(kept[index], box))) return kept;
  }
}

function acrossAxis(axis, { x, y, width, font }) {
  const em = font.size;
  const found = ticks(axis, x.range, (x.high - x.low) / (TICK_SPACING.across * em));
  const upright = ([value]) => gridLine(axis, value, `M${x.pixel(value)},${y.low}V${y.high}`);
  const grid = found.map(upright).join("");
  const boxes = found.map(([value, words]) => {
    const half = textWidth(words, font) / 2;
    return { words, half, at: clamp(x.pixel(value), half, width - half) };
  });
  const texts = thinned(boxes, TICK_GAP * em)
    .map(({ words, at }) => svgText(words, at, y.high + 0.6 * TICK_ROW * em))
    .join("");
  const row = y.high + ((texts ? TICK_ROW : BARE_MARGIN) + TITLE_ROW / 2) * em;
  const words = titleOf(axis);
  const placed = (at, size) => svgText(words, at, row, "middle", size);
  const named = title(words, (x.low + x.high) / 2, width, font, placed);
  return `${grid}<g class="lr-ticks-across" opacity=".8">${texts}</g>${named}`;
}

function upAxis(axis, { x, y, height, font }) {
  const em = font.size;
  const found = upTicks(axis, y.range, y.high - y.low, font);
  const level = ([value]) => gridLine(axis, value, `M${x.low},${y.pixel(value)}H${x.high}`);
  const grid = found.map(level).join("");
  const boxes = found.map(([value, words]) => ({ words, half: em / 2, at: y.pixel(value) }));
  const texts = thinned(boxes, 0)
    .map(({ words, at }) => svgText(words, x.low - TICK_GAP * em, at, "end"))
    .join("");
  const beside = x.low - tickWidth(found, font) - (TICK_GAP + TITLE_ROW / 2) * em;
  const column = Math.max(beside, (TITLE_ROW / 2) * em);
  const words = titleOf(axis);
  const placed = (at, size) =>
    svgText(words, -at, column, "middle", `${size} transform="rotate(-90)"`);
  const named = title(words, (y.low + y.high) / 2, height, font, placed);
  return `${grid}<g class="lr-ticks-up" opacity=".8">${texts}</g>${named}`;
}

export const paintAxes = ({ xaxis, yaxis }, where) =>
  acrossAxis(xaxis, where) + upAxis(yaxis, where);
