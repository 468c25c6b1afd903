// The parts of a figure that change fastest, drawn as plain SVG over Plotly's axes and legend.
// That is many times quicker than a Plotly redraw, and a change of frame only shows and hides them.

import { makeSvg } from "./dom.js";

const DASHES = { solid: "", dash: "8 6", dot: "2.5 3.5", dashdot: "8 4 2 4" };
const SYMBOLS = { // of radius 1
  circle: "M1,0A1,1 0 1,1 -1,0A1,1 0 1,1 1,0Z",
  diamond: "M1.3,0L0,1.3L-1.3,0L0,-1.3Z",
  x: "M0,.5L.6,1.1L1.1,.6L.5,0L1.1,-.6L.6,-1.1L0,-.5L-.6,-1.1L-1.1,-.6L-.5,0L-1.1,.6L-.6,1.1Z",
  square: "M1,1H-1V-1H1Z",
  star: "M0,-1.4L.31,-.43H1.33L.51,.17L.82,1.13L0,.53L-.82,1.13L-.51,.17L-1.33,-.43H-.31Z",
};
let hatches = 0;

const visible = (piece, frame) => piece.start <= frame && frame < (piece.stop ?? Infinity);

function drawPiece(trace, piece, { xaxis, yaxis, font }, fill) {
  const at = (i) => [xaxis.c2p(piece.x[i]).toFixed(1), yaxis.c2p(piece.y[i]).toFixed(1)];
  if (trace.mode === "text") {
    const [x, y] = at(0);
    const weight = trace.textfont?.weight ?? 400;
    const label = makeSvg("text", { x, y, fill: font.color, "font-size": font.size, "font-weight": weight });
    label.textContent = piece.text;
    return label;
  }
  const shape = makeSvg("path", trace.marker ? symbol(trace.marker, at(0)) : {
    d: piece.x.map((x, i) => (x === null ? "" : ((piece.x[i - 1] ?? null) === null ? "M" : "L") + at(i))).join(""),
    fill,
    stroke: trace.line.color,
    "stroke-width": trace.line.width,
    "stroke-dasharray": DASHES[trace.line.dash],
  });
  if (piece.text) shape.dataset.tip = piece.text;
  return shape;
}

function symbol({ symbol, size, color, line }, place) {
  const [name, open] = symbol.split("-");
  return {
    d: SYMBOLS[name],
    transform: `translate(${place}) scale(${size / 2})`,
    fill: open ? "none" : color,
    stroke: open ? color : line?.color ?? "none",
    "stroke-width": (line?.width ?? 1.3) / (size / 2),
  };
}

function hatch(parent, { fgcolor, bgcolor, size }) {
  const id = `lr-hatch-${hatches++}`;
  const tile = { width: size, height: size };
  const pattern = makeSvg("pattern", { id, patternUnits: "userSpaceOnUse", ...tile });
  pattern.append(makeSvg("rect", { fill: bgcolor, ...tile }),
    makeSvg("path", { d: `M0,0L${size},${size}M0,${size}L${size},0`, stroke: fgcolor }));
  parent.append(pattern);
  return `url(#${id})`;
}

export function drawPieces(svg, traces, layout) {
  const { xaxis, yaxis } = layout;
  const area = makeSvg("svg", { x: xaxis._offset, y: yaxis._offset, width: xaxis._length, height: yaxis._length });
  const drawn = traces.flatMap((trace) => {
    const fill = trace.fillpattern ? hatch(area, trace.fillpattern) : trace.fillcolor ?? "none";
    return (trace.meta?.pieces ?? []).map((piece) => [piece, drawPiece(trace, piece, layout, fill)]);
  });
  for (const [, element] of drawn) area.append(element);
  if (drawn.length || svg.firstChild) svg.replaceChildren(area);
  return drawn;
}

export function showPieces(drawn, frame) {
  for (const [piece, element] of drawn) {
    const display = visible(piece, frame) ? "" : "none";
    if (element.style.display !== display) element.style.display = display;
  }
}

// The same trace with this frame's pieces as ordinary Plotly data, for export.
export function atFrame(trace, frame) {
  const pieces = trace.meta?.pieces?.filter((piece) => visible(piece, frame));
  if (!pieces?.length) return trace;
  const join = (part) => pieces.flatMap((piece) => [...part(piece), null]);
  const text = join((piece) => piece.x.map(() => asText(piece.text)));
  return { ...trace, x: join((piece) => piece.x), y: join((piece) => piece.y), text };
}

export const asText = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
