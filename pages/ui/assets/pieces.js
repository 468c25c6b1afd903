// The pieces of a figure that come and go with the frame. They are drawn once, as plain SVG over
// the plot, and then only shown or hidden, which is several times quicker than a Plotly redraw.

import { makeSvg } from "./dom.js";

const DASHES = { solid: "", dash: "7 5", dot: "2 4", dashdot: "8 4 2 4" };

const visible = (piece, frame) => piece.start <= frame && frame < (piece.stop ?? Infinity);

function drawPiece(trace, piece, { xaxis, yaxis, font }) {
  const at = (i) => [xaxis._offset + xaxis.c2p(piece.x[i]), yaxis._offset + yaxis.c2p(piece.y[i])];
  if (trace.mode === "text") {
    const [x, y] = at(0);
    const label = makeSvg("text", { x, y, fill: font.color, "font-size": font.size });
    label.textContent = piece.text;
    return label;
  }
  const line = trace.line ?? trace.marker.line;
  const stroke = { stroke: line.color, "stroke-width": line.width };
  const [cx, cy] = at(0);
  const shape = trace.marker
    ? makeSvg("circle", { cx, cy, r: trace.marker.size / 2, fill: trace.marker.color, ...stroke })
    : makeSvg("path", {
      d: `M${piece.x.map((_, i) => at(i)).join("L")}`,
      fill: trace.fillcolor ?? "none",
      "stroke-dasharray": DASHES[line.dash],
      ...stroke,
    });
  if (piece.text) shape.dataset.tip = piece.text;
  return shape;
}

export function drawPieces(svg, traces, layout) {
  const drawn = traces.flatMap((trace) =>
    (trace.meta?.pieces ?? []).map((piece) => [piece, drawPiece(trace, piece, layout)]));
  if (drawn.length || svg.firstChild) svg.replaceChildren(...drawn.map(([, element]) => element));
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
