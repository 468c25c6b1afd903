// How to read a figure of kit/figures.py.

export const INK = "#1d2330"; // these two stand for the theme's text and background colours
export const PAPER = "#fffffe";
const THEMED = { [INK]: "currentColor", [PAPER]: "var(--lr-paper)" };

export const themed = (colour) => THEMED[colour] ?? colour;

// Of a value that is given once, or once a point.
export const entry = (value, index) => (Array.isArray(value) ? value[index] : value);

export const isCells = (trace) => trace.type === "heatmap";

export const hasTippedPieces = ({ mode, meta }) =>
  mode !== "text" && meta?.pieces?.some(([, , , , tip]) => tip);

// A trace's parts in one frame: its pieces, or else the whole of it.
export function parts(trace, frame) {
  const { x, y, text, hovertext, customdata, meta } = trace;
  if (!meta?.pieces) return [{ x, y, text, tip: hovertext, values: customdata }];
  const tipped = trace.mode !== "text";
  return meta.pieces
    .filter(([, , start, stop]) => start <= frame && frame < (stop ?? Infinity))
    .map(([x, y, , , text, value]) => ({ x, y, text, tip: tipped && text, values: [value] }));
}

// A part's points in pixels, with null at each break.
export const pixels = (part, { x, y }) =>
  part.x.map((across, index) => {
    const up = part.y[index];
    return across === null || up === null ? null : [x.pixel(across), y.pixel(up)];
  });

// The [from, to] of each straight stretch between such points.
export const segments = (points) =>
  points.slice(1).flatMap((to, index) => (points[index] && to ? [[points[index], to]] : []));
