// A Plotly figure that redraws in place.

import { clamp, load, make, makeSvg, save, setText } from "./dom.js";
import { asText, atFrame, drawPieces, showPieces } from "./pieces.js";

const CONFIG = { displayModeBar: false, doubleClick: false, showTips: false };
const AXES_WAIT_MS = 500;
let Plotly;
const loaded = load("script", { src: new URL("plotly.min.js", import.meta.url) })
  .then(() => (Plotly = window.Plotly));

export class Chart {
  pieces = [];

  constructor(board, name) {
    Object.assign(this, { board, name });
    this.title = make("b");
    this.about = make("span");
    this.plot = make("div", { className: "lr-plot", role: "img" });
    this.overlay = makeSvg("svg", { class: "lr-pieces", "aria-hidden": true });
    this.tip = make("div", { className: "lr-tip", hidden: true });
    this.stage = make("div", { className: "lr-stage" }, this.plot, this.overlay, this.tip);
    this.element = make("figure", { className: "lr-chart" },
      make("figcaption", {}, this.title, " ", this.about), this.stage);
    this.element.dataset.chart = name;
    this.exportRow = make("div", {}, ...["SVG", "PNG", "CSV"].map((kind) => make("button", {
      type: "button", textContent: kind, onclick: () => this.export(kind.toLowerCase()),
    })), make("span"));
    this.overlay.onpointermove = (event) => this.showTip(event);
    this.overlay.onpointerleave = () => (this.tip.hidden = true);
    this.sight = new IntersectionObserver((entries) => {
      this.inSight = entries.at(-1).isIntersecting;
      this.drawSoon();
    }, { rootMargin: "-8px" });
    this.size = new ResizeObserver(() => this.retheme());
    for (const observer of [this.sight, this.size]) observer.observe(this.stage);
  }

  update() {
    const { title, about, height } = this.spec;
    this.plot.ariaLabel = title;
    setText(this.title, title);
    setText(this.about, about);
    setText(this.exportRow.lastChild, title);
    for (const button of this.exportRow.querySelectorAll("button")) {
      button.ariaLabel = `${button.textContent} of ${title}`;
    }
    this.stage.style.height = `${height / 16}rem`;
    this.redraw();
  }

  // Read once a resize or change of theme: asking on every redraw would force a layout.
  retheme() {
    const style = getComputedStyle(this.board.root);
    this.dress = {
      ink: style.color,
      paper: style.getPropertyValue("--st-background-color"),
      family: style.fontFamily,
      zoom: parseFloat(getComputedStyle(document.documentElement).fontSize) / 16,
      width: this.stage.clientWidth,
      height: this.stage.clientHeight,
    };
    this.redraw();
  }

  redraw() {
    this.stale = true;
    this.drawSoon();
  }

  // A chart out of sight waits until it is scrolled to, or the user has been still for a while.
  drawSoon() {
    if (!this.stale) return;
    clearTimeout(this.timer);
    if (!Plotly) loaded.then(() => this.drawSoon());
    else if (this.inSight) this.draw();
    else this.timer = setTimeout(() => (this.board.moving ? this.drawSoon() : this.draw()), 900);
  }

  // The figure in the current theme's colours, at the size of its place on the page.
  figure() {
    const { ink, paper, family, zoom, width, height } = this.dress;
    const { data, layout } = JSON.parse(JSON.stringify(this.spec.figure)
      .replaceAll(`"${this.board.tokens.ink}"`, JSON.stringify(ink))
      .replaceAll(`"${this.board.tokens.paper}"`, JSON.stringify(paper)));
    Object.assign(layout.font, { family, size: layout.font.size * zoom });
    for (const side of "lrtb") layout.margin[side] *= zoom;
    Object.assign(layout, { width, height });
    for (const axis in this.heldRanges) layout[axis].range = [...this.heldRanges[axis]];
    return { data, layout, paper };
  }

  draw() {
    if (!this.dress?.width) return;
    this.stale = false;
    const { data, layout } = this.figure();
    const drawOver = () => {
      if (!this.plot._fullLayout) return;
      this.pieces = drawPieces(this.overlay, data, this.plot._fullLayout);
      this.showFrame();
      this.handles?.settle();
    };
    // Plotly redraws only if something besides the pieces has changed. In a drag, new axes can
    // wait a moment: the pieces are just as true on the old ones.
    const rest = data.map((trace) => ({ ...trace, meta: undefined }));
    const [traces, axes] = [rest, layout].map((part) => JSON.stringify(part));
    const hurried = this.board.moving && performance.now() < this.drawn?.at + AXES_WAIT_MS;
    if (traces !== this.drawn?.traces || (axes !== this.drawn.axes && !hurried)) {
      this.drawn = { traces, axes, at: performance.now() };
      this.ready = Plotly.react(this.plot, rest, layout, CONFIG);
    } else if (axes !== this.drawn.axes) {
      this.timer = setTimeout(() => this.redraw(), AXES_WAIT_MS);
    }
    this.ready.then(drawOver);
  }

  showFrame() {
    showPieces(this.pieces, this.board.frame);
  }

  showTip({ target, clientX, clientY }) {
    const box = this.stage.getBoundingClientRect();
    this.tip.hidden = !target.dataset.tip;
    setText(this.tip, target.dataset.tip ?? "");
    this.tip.style.left = `${clamp(clientX - box.left + 12, 0, box.width - this.tip.offsetWidth)}px`;
    this.tip.style.top = `${clientY - box.top + 14}px`;
  }

  // The axes stay put while a handle is held, or they would slide away under the pointer.
  holdAxes(hold) {
    const { xaxis, yaxis } = this.plot._fullLayout;
    this.heldRanges = hold ? { xaxis: [...xaxis.range], yaxis: [...yaxis.range] } : undefined;
    if (!hold) this.redraw();
  }

  async export(format) {
    if (format === "csv") return this.board.requestCsv(this.name);
    const { data, layout, paper } = this.figure();
    layout.paper_bgcolor = paper;
    layout.font.family = "Arial, sans-serif"; // the page's own font does not travel with the file
    layout.title = { text: asText(this.spec.title), x: 0.01, y: 1, yanchor: "top", pad: { t: 10 } };
    layout.margin.t += 36;
    const traces = [...data.map((trace) => atFrame(trace, this.board.frame)),
      ...(this.handles?.asTraces() ?? [])];
    const size = { width: layout.width, height: layout.height + 36, scale: format === "png" ? 3 : 1 };
    save(`${this.name}.${format}`, await Plotly.toImage({ data: traces, layout }, { format, ...size }));
  }

  remove() {
    clearTimeout(this.timer);
    this.stale = false;
    for (const observer of [this.sight, this.size]) observer.disconnect();
    Plotly?.purge(this.plot);
  }
}
