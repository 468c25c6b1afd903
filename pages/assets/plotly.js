// Plotly draws the figures whose axes are free to fit their data. It loads on first use.

import { load } from "./dom.js";
import { INK, PAPER, parts } from "./traces.js";

const CONFIG = { displayModeBar: false, showTips: false };
const CLEAR = "rgba(0,0,0,0)";
let loading;

export const needsPlotly = ({ layout }) => !(layout.xaxis.range && layout.yaxis.range);

// Plotly knows no pieces, so those of this frame are joined, with breaks.
function whole(trace, frame) {
  if (!trace.meta?.pieces) return trace;
  const joined = (pick) => parts(trace, frame).flatMap((part) => [...pick(part), null]);
  const text = joined((part) => part.x.map(() => part.text));
  return { ...trace, x: joined((part) => part.x), y: joined((part) => part.y), text };
}

const axis = (given) => ({
  gridcolor: "rgba(136,144,160,0.16)",
  zeroline: false,
  zerolinecolor: "#8890a0",
  automargin: true,
  exponentformat: "power",
  minorloglabels: "complete",
  ...given,
  title: { standoff: 8, ...given.title },
});

export async function plot(element, { data, layout }, frame, [width, height], font) {
  const { colour, paper, family, size } = font;
  const full = {
    margin: { l: 8, r: 16, t: 10, b: 8 },
    showlegend: false,
    dragmode: matchMedia("(pointer: fine)").matches && "zoom", // a finger must scroll the page
    paper_bgcolor: CLEAR,
    plot_bgcolor: CLEAR,
    font: { color: colour, family, size },
    hoverlabel: { bgcolor: paper, font: { color: colour, size }, namelength: -1 },
    xaxis: axis(layout.xaxis),
    yaxis: axis(layout.yaxis),
    width,
    height,
  };
  // Our text is plain, and Plotly reads tags in it. Our two theme colours become real ones.
  const dressed = (_, value) => {
    if (value === INK) return colour;
    if (value === PAPER) return paper;
    return typeof value === "string"
      ? value.replaceAll("&", "&amp;").replaceAll("<", "&lt;")
      : value;
  };
  const figure = JSON.stringify([data.map((trace) => whole(trace, frame)), full]);
  loading ??= load("script", { src: new URL("plotly.min.js", import.meta.url) });
  await loading;
  await window.Plotly.react(element, ...JSON.parse(figure, dressed), CONFIG);
}

export function clear(element) {
  window.Plotly?.purge(element);
}
