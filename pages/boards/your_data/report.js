// Draws the report's figures. Plotly would read tags and entities in their text, so it is escaped.

const asText = (_, value) =>
  typeof value === "string" ? value.replaceAll("&", "&amp;").replaceAll("<", "&lt;") : value;

for (const figure of document.querySelectorAll("[data-figure]")) {
  const { data, layout } = JSON.parse(figure.dataset.figure, asText);
  for (const axis of [layout.xaxis, layout.yaxis]) {
    Object.assign(axis, { automargin: true, zeroline: axis.zeroline ?? false });
  }
  for (const trace of data) {
    Object.assign(trace, { cliponaxis: false, hoverinfo: trace.hovertext ? "text" : "skip" });
  }
  layout.margin = { l: 10, r: 20, t: 20, b: 10 };
  layout.font = { family: "system-ui, sans-serif", size: 13 };
  Plotly.newPlot(figure, data, layout, { responsive: true, displayModeBar: false });
}
