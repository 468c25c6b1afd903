// Plotly draws the figures that cannot be painted, and every export. It loads on first use.

import { escaped, load, save } from "./dom.js";
import { INK, PAPER, parts } from "./paint.js";

const CONFIG = { displayModeBar: false, doubleClick: false, showTips: false };
export const SIZES = {
  // in pixels, and how many times to enlarge all that is drawn
  "Slide, 16:9": [800, 450, 1.6],
  "Paper, one column": [480, 360, 1],
  "Paper, full width": [960, 450, 1],
};
let loading;

const library = () =>
  (loading ??= load("script", { src: new URL("plotly.min.js", import.meta.url) })).then(
    () => window.Plotly,
  );

// Our text is plain, and Plotly reads tags in it. Our two theme colours become real ones.
function dressed({ data, layout }, frame, { ink, paper, family, size, width, height }) {
  const whole = (trace) => {
    // A trace with no point would be missing from the legend.
    if (!trace.meta?.pieces)
      return trace.x?.length === 0 ? { ...trace, x: [null], y: [null] } : trace;
    const join = (pick) => [...parts(trace, frame).flatMap((part) => [...pick(part), null]), null];
    return {
      ...trace,
      x: join((part) => part.x),
      y: join((part) => part.y),
      text: join((part) => part.x.map(() => part.text)),
    };
  };
  const axis = (given) => ({
    gridcolor: "rgba(136,144,160,0.2)",
    zeroline: false,
    zerolinecolor: "#8890a0",
    fixedrange: true,
    automargin: true,
    exponentformat: "power",
    ...given,
    title: { standoff: 8, ...given.title },
  });
  const full = {
    margin: { l: 8, r: 16, t: 10, b: 8 },
    showlegend: false,
    dragmode: false,
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { color: INK, family, size },
    hoverlabel: { bgcolor: PAPER, font: { color: INK, size }, namelength: -1 },
    ...layout,
    xaxis: axis(layout.xaxis),
    yaxis: axis(layout.yaxis),
    width,
    height,
  };
  return JSON.parse(JSON.stringify({ data: data.map(whole), layout: full }), (key, value) =>
    typeof value !== "string"
      ? value
      : value === INK
        ? ink
        : value === PAPER
          ? paper
          : escaped(value),
  );
}

export async function plot(element, figure, frame, dress) {
  const { data, layout } = dressed(figure, frame, dress);
  await (await library()).react(element, data, layout, CONFIG);
}

export function clear(element) {
  window.Plotly?.purge(element);
}

// On white, in a font that travels with the file.
export async function saveImage(name, format, figure, frame, [width, height, zoom], title) {
  const size = 14;
  const dress = { ink: INK, paper: "#ffffff", family: "Arial, sans-serif", size, width, height };
  const { data, layout } = dressed(figure, frame, dress);
  Object.assign(layout, {
    paper_bgcolor: "#ffffff",
    showlegend: data.some((trace) => trace.showlegend),
  });
  layout.legend = {
    orientation: "h",
    x: 0,
    y: 0,
    yref: "container",
    yanchor: "bottom",
    traceorder: "normal",
  };
  for (const trace of data) if (trace.type === "heatmap") trace.showscale = true;
  if (title) {
    layout.title = {
      text: escaped(title),
      x: 0.01,
      y: 1,
      yanchor: "top",
      pad: { t: size },
      font: { size: 1.1 * size },
    };
    layout.margin.t += 2.4 * size;
  }
  const scale = zoom * (format === "png" ? 3 : 1);
  save(
    `${name}.${format}`,
    await (await library()).toImage({ data, layout }, { format, width, height, scale }),
  );
}
