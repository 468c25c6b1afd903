// Heat maps and pictures. Each becomes one small bitmap, which the browser enlarges.

import { clamp, make, svgText } from "./dom.js";
import { INK } from "./traces.js";

const LAST_SHADE = 254; // even, so that the middle of a scale has a shade of its own
const NUMBER_WIDTH = 2.8; // the room that a cell's number needs, in units of the font's size
const INK_RGB = `${INK.match(/\w\w/g).map((pair) => parseInt(pair, 16))}`;

const canvas = make("canvas");
const context = canvas.getContext("2d", { willReadFrequently: true });
const palettes = new Map();
const bitmaps = new WeakMap();

// [red, green, blue, opacity] of each of a trace's colours, with the theme's ink for ours.
export function shadeStops({ colorscale }, ink) {
  const numbers = (colour) => colour.match(/[\d.]+/g).map(Number);
  const inkRgb = `${numbers(ink).slice(0, 3)}`;
  return colorscale.map(([, colour]) => numbers(colour.replace(INK_RGB, inkRgb)));
}

// Each shade as the four bytes of a pixel.
function palette(stops) {
  const key = `${stops}`;
  if (!palettes.has(key)) {
    const bytes = Array.from({ length: LAST_SHADE + 1 }, (_, shade) => {
      const along = (shade / LAST_SHADE) * (stops.length - 1);
      const below = Math.min(Math.floor(along), stops.length - 2);
      const [red, green, blue, opacity] = stops[below].map(
        (from, channel) => from + (along - below) * (stops[below + 1][channel] - from),
      );
      return [red, green, blue, 255 * opacity];
    });
    palettes.set(key, new Uint32Array(Uint8ClampedArray.from(bytes.flat()).buffer));
  }
  return palettes.get(key);
}

// The cells along one axis, in pixels: their span, and which of them holds a pixel.
export function strip(centres, scale) {
  const at = centres.map(scale.pixel);
  const gaps = at.slice(1).map((next, index) => Math.abs(next - at[index]));
  if (!gaps.length) gaps.push(Math.abs(scale.pixel(centres[0] + 1) - at[0]));
  const forwards = at.at(-1) >= at[0] ? 1 : -1;
  const ends = [at[0] - (forwards * gaps[0]) / 2, at.at(-1) + (forwards * gaps.at(-1)) / 2];
  const low = Math.min(...ends);
  const length = Math.max(...ends) - low;
  const cellAt = (pixel) => {
    const distances = at.map((centre) => Math.abs(centre - pixel));
    return distances.indexOf(Math.min(...distances));
  };
  const isEven = gaps.every((gap) => Math.abs(gap - gaps[0]) < 0.01 * gaps[0]);
  return { at, low, length, cellAt, isEven, forwards };
}

// The cell that each of the bitmap's columns, or rows, shows. Uneven cells need one a pixel.
function sampled({ at, low, length, cellAt, isEven, forwards }) {
  if (isEven) return at.map((_, index) => (forwards > 0 ? index : at.length - 1 - index));
  return Array.from({ length: Math.ceil(length) }, (_, index) => cellAt(low + index + 0.5));
}

function bitmap(trace, rows, columns, ink) {
  const { z, zmin, zmax } = trace;
  const shades = palette(shadeStops(trace, ink));
  const image = new ImageData(columns.length, rows.length);
  const dots = new Uint32Array(image.data.buffer);
  let dot = 0;
  for (const row of rows) {
    for (const column of columns) {
      const value = z[row][column];
      const share = clamp((value - zmin) / (zmax - zmin), 0, 1);
      dots[dot++] = value === null ? 0 : shades[Math.round(LAST_SHADE * share)];
    }
  }
  Object.assign(canvas, { width: image.width, height: image.height });
  context.putImageData(image, 0, 0);
  return canvas.toDataURL();
}

// A picture stays the same while a slider picks frames of what is drawn over it.
function keptBitmap(trace, rows, columns, ink) {
  const key = `${rows} ${columns} ${ink}`;
  if (bitmaps.get(trace)?.key !== key) {
    bitmaps.set(trace, { key, address: bitmap(trace, rows, columns, ink) });
  }
  return bitmaps.get(trace).address;
}

function numbers({ z }, across, up) {
  const number = (value) => value?.toFixed(2).replace("-", "−") ?? "";
  const row = (values, j) =>
    values.map((value, i) => svgText(number(value), across.at[i], up.at[j]));
  return z.flatMap(row).join("");
}

export function paintCells(trace, { x, y, font }) {
  const across = strip(trace.x, x);
  const up = strip(trace.y, y);
  if (!(across.length > 0 && up.length > 0)) return "";
  const hasRoom = across.length / trace.x.length > NUMBER_WIDTH * font.size;
  return `<image href="${keptBitmap(trace, sampled(up), sampled(across), font.colour)}"
    x="${across.low}" y="${up.low}" width="${across.length}" height="${up.length}"
    opacity="${trace.opacity ?? 1}" preserveAspectRatio="none" image-rendering="optimizeSpeed"
    style="image-rendering:pixelated"/>${trace.texttemplate && hasRoom ? numbers(trace, across, up) : ""}`;
}
