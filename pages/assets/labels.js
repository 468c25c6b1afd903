// Sets a figure's labels, so that they stay in the chart and clear of each other.

import { clamp, svgText, textWidth } from "./dom.js";
import { PAPER, themed } from "./traces.js";

// Where a label's box lies from its point: −1 before it, 0 on it, 1 after it.
const SIDES = { left: -1, top: -1, center: 0, middle: 0, right: 1, bottom: 1 };
const GAP = 0.35; // between a point and its label, in units of the font's size
const LINE_HEIGHT = 1;
const LEAST_ROOM = 3; // with less, a label is moved and not cut
const HALO = `stroke="var(--lr-paper)" stroke-width="3" stroke-opacity=".8" paint-order="stroke"`;

// A label beside its point is cut short, rather than pushed back over the point.
function shortened(label, { width, font }) {
  const across = SIDES[label.position.split(" ")[1]];
  const beside = across < 0 ? label.at[0] : width - label.at[0];
  const room = beside - GAP * font.size;
  if (!label.position.startsWith("middle") || !across || room < LEAST_ROOM * font.size)
    return label;
  const letters = [...label.words];
  let { words } = label;
  while (textWidth(words, font, label.weight) > room) {
    letters.pop();
    words = `${letters.join("")}…`;
  }
  return { ...label, words };
}

// A label's possible boxes, the one that it asked for first.
function* boxes({ words, at, position, weight }, { width, height, font }) {
  const [up, across] = position.split(" ").map((word) => SIDES[word]);
  const halfWidth = textWidth(words, font, weight) / 2;
  const halfHeight = (LINE_HEIGHT * font.size) / 2;
  const gap = GAP * font.size;
  const box = (sideways, rows) => ({
    x: clamp(at[0] + sideways * (halfWidth + gap), halfWidth, width - halfWidth),
    y: clamp(
      at[1] + Math.sign(rows) * (gap - halfHeight) + 2 * rows * halfHeight,
      halfHeight,
      height - halfHeight,
    ),
    halfWidth,
    halfHeight,
  });
  for (const shift of [0, -1, 1, -2, 2]) {
    for (const sideways of new Set([across, -across])) yield box(sideways, up + shift);
  }
}

const overlap = (a, b) =>
  Math.abs(a.x - b.x) < a.halfWidth + b.halfWidth + 2 &&
  Math.abs(a.y - b.y) < a.halfHeight + b.halfHeight - 0.5;

// They meet unless the box lies wholly beyond the segment's ends, or wholly to one side of it.
function crosses(box, [[x1, y1], [x2, y2]]) {
  const halfWidth = Math.abs(x2 - x1) / 2;
  const halfHeight = Math.abs(y2 - y1) / 2;
  if (!overlap(box, { x: (x1 + x2) / 2, y: (y1 + y2) / 2, halfWidth, halfHeight })) return false;
  const offLine = Math.abs((x2 - x1) * (box.y - y1) - (y2 - y1) * (box.x - x1));
  return offLine <= 2 * (halfWidth * box.halfHeight + halfHeight * box.halfWidth);
}

// A label on its point, such as a node's, never moves. The others also avoid `lines`, if they can.
export function paintLabels(labels, where, lines) {
  const isFixed = (label) => label.position === "middle center";
  const taken = [];
  const isFree = (box) => !taken.some((other) => overlap(box, other));
  const isClear = (box) => isFree(box) && !lines.some((line) => crosses(box, line));
  const paint = (label) => {
    const choices = [...boxes(label, where)];
    const moved = isFixed(label) ? null : (choices.find(isClear) ?? choices.find(isFree));
    const box = moved ?? choices[0];
    taken.push(box);
    const halo = label.colour === themed(PAPER) ? "" : HALO;
    const style = `class="lr-label" fill="${label.colour}" font-weight="${label.weight}" ${halo}`;
    return svgText(label.words, box.x, box.y, "middle", style);
  };
  const fixedFirst = labels.toSorted((a, b) => isFixed(b) - isFixed(a));
  return fixedFirst.map((label) => paint(shortened(label, where))).join("");
}
