// A figure with its caption, its layers and its menu.

import { button, clamp, make, setText } from "./dom.js";
import { mark, paint, paintable, scales, stroke } from "./paint.js";
import { clear, plot, SIZES, saveImage } from "./plotly.js";

export class Chart {
  constructor(stage, name) {
    Object.assign(this, { stage, name, session: stage.session });
    this.title = make("b");
    this.about = make("span");
    this.legend = make("div", { className: "lr-legend" });
    this.svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
    this.plot = make("div", { className: "lr-plot", role: "img" });
    this.tip = make("div", { className: "lr-tip", hidden: true });
    this.area = make("div", { className: "lr-area" }, this.plot, this.tip);
    this.larger = button("⤢", () => this.enlarge(), { title: "Enlarge" });
    this.menu = make(
      "details",
      { className: "lr-menu", name: "lr-menu", ontoggle: () => this.fillMenu() },
      make("summary", { title: "Layers and export" }, "⋯"),
      make("div"),
    );
    this.element = make(
      "figure",
      { className: "lr-chart" },
      make("figcaption", {}, make("div", {}, this.title, " ", this.about), this.larger, this.menu),
      this.legend,
      this.area,
    );
    this.element.dataset.chart = name;
    this.svg.onpointermove = (event) => this.showTip(event);
    this.svg.onpointerleave = () => (this.tip.hidden = true);
    this.svg.onclick = ({ target }) =>
      target.dataset.event && this.session.send(...JSON.parse(target.dataset.event));
    this.observers = [
      new ResizeObserver(([{ contentRect }]) => {
        this.size = [contentRect.width, contentRect.height];
        this.retheme();
      }),
      new IntersectionObserver((entries) => {
        this.away = !entries.at(-1).isIntersecting;
        this.draw();
      }),
    ];
    for (const observer of this.observers) observer.observe(this.area);
  }

  get frame() {
    return this.stage.frames[this.spec.scrub] ?? 0;
  }

  // Without the layers that are switched off.
  get figure() {
    const { data, layout } = this.spec.figure;
    return { data: data.filter((trace) => !this.stage.hidden.includes(trace.legendgroup)), layout };
  }

  update() {
    const { title, about, height } = this.spec;
    this.plot.ariaLabel = title;
    this.larger.ariaLabel = `Enlarge ${title}`;
    this.menu.firstChild.ariaLabel = `Layers and export of ${title}`;
    setText(this.title, title);
    setText(this.about, about);
    this.element.style.setProperty("--height", `${height / 16}rem`);
    this.redraw();
  }

  redraw() {
    this.stale = true;
    const keyed = this.spec.figure.data.filter(
      (trace) => trace.showlegend && !this.stage.hidden.includes(trace.legendgroup),
    );
    const keys = new Map(keyed.map((trace) => [trace.name, swatch(trace)]));
    const shape = [...keys].join().replace(/lr-hatch-\d+/g, "");
    if (shape !== this.shape) {
      this.legend.replaceChildren(
        ...[...keys].map(([name, innerHTML]) => make("span", {}, make("i", { innerHTML }), name)),
      );
    }
    this.shape = shape;
  }

  // Read once a resize or change of theme: asking on every redraw would force a layout.
  retheme() {
    const { color, fontFamily, fontSize } = getComputedStyle(this.area);
    this.dress = {
      ink: color,
      paper: getComputedStyle(this.tip).backgroundColor,
      family: fontFamily,
      size: parseFloat(fontSize),
    };
    this.showFrame();
  }

  showFrame() {
    this.stale = true;
    queueMicrotask(() => this.draw());
  }

  // A chart out of sight waits until it is scrolled to, or the user has been still for a while.
  draw(even = false) {
    if (!this.stale || !this.size?.[0]) return;
    clearTimeout(this.timer);
    const [figure, [width, height]] = [this.figure, this.size];
    const quick = paintable(figure);
    if ((this.away || (this.away === undefined && !quick)) && !even) {
      if (quick) this.timer = setTimeout(() => this.draw(!this.session.moving), 600);
      return;
    }
    this.stale = false;
    if (!quick) {
      this.svg.remove();
      this.where = null;
      return plot(this.plot, figure, this.frame, { ...this.dress, width, height });
    }
    if (!this.svg.parentNode) {
      clear(this.plot);
      this.plot.replaceChildren(this.svg);
    }
    // The axes stay put while a handle is held, or they would slide away under the pointer.
    if (!this.handles?.held) this.layout = figure.layout;
    this.where = scales(this.layout, width, height, this.dress.size);
    this.svg.innerHTML = paint(figure.data, this.layout, this.where, this.frame, this.dress.size);
    this.handles?.settle();
  }

  showTip({ target, clientX, clientY }) {
    const box = this.area.getBoundingClientRect();
    const [left, top] = [clientX - box.left, clientY - box.top];
    let text = target.dataset.tip;
    if ("cells" in target.dataset) {
      const [i, j] = [this.where.x.value(left), this.where.y.value(top)].map(Math.round);
      const { data, layout } = this.figure;
      text = `${layout.yaxis.ticktext[j]}, ${layout.xaxis.ticktext[i]}: ${data[0].z[j]?.[i] ?? "none"}`;
    }
    this.tip.hidden = !text;
    setText(this.tip, text ?? "");
    this.tip.style.left = `${clamp(left + 12, 0, box.width - this.tip.offsetWidth)}px`;
    this.tip.style.top = `${clamp(top + 14, 0, box.height - this.tip.offsetHeight)}px`;
  }

  enlarge() {
    this.larger.ariaPressed = this.element.classList.toggle("lr-large");
  }

  fillMenu() {
    if (!this.menu.open) return;
    const box = (text, checked, onchange) =>
      make("label", {}, make("input", { type: "checkbox", checked, onchange }), text);
    const layers = new Set(this.spec.figure.data.map((trace) => trace.legendgroup).filter(Boolean));
    const size = make(
      "select",
      { ariaLabel: "Size" },
      ...Object.keys(SIZES).map((name) => make("option", {}, name)),
    );
    const titled = box("With its title", true, null);
    const image = (format) => {
      const { data, layout } = this.figure;
      const figure = { data: [...data, ...(this.handles?.asTraces() ?? [])], layout };
      const slider = this.stage.items.get(this.spec.scrub);
      const title = this.spec.title + (slider ? `, ${slider.spec.label} = ${this.frame}` : "");
      saveImage(
        this.name,
        format,
        figure,
        this.frame,
        SIZES[size.value],
        titled.firstChild.checked && title,
      );
    };
    const numbers = (format) => this.session.export(this.name, format);
    const savers = [
      ["SVG", image, "svg"],
      ["PNG", image, "png"],
      ["CSV", numbers, "csv"],
      ["LaTeX", numbers, "tex"],
    ];
    this.menu.lastChild.replaceChildren(
      ...(layers.size ? [make("b", {}, "Layers")] : []),
      ...[...layers].map((name) =>
        box(name, !this.stage.hidden.includes(name), () => this.session.send("layer", name)),
      ),
      make("b", {}, "Export"),
      size,
      titled,
      make(
        "div",
        {},
        ...savers.map(([label, action, format]) =>
          button(label, () => action(format), { ariaLabel: `${label} of ${this.spec.title}` }),
        ),
      ),
    );
  }

  remove() {
    clearTimeout(this.timer);
    for (const observer of this.observers) observer.disconnect();
    clear(this.plot);
  }
}

function swatch(trace) {
  const line = trace.line && { ...trace.line, width: Math.min(trace.line.width, 7) };
  const shape = trace.fillcolor
    ? stroke({ ...trace, line }, "M1,2H21V12H1Z", 1)
    : line
      ? stroke({ line }, "M0,7H22", 1)
      : mark({ symbol: "square", ...trace.marker, size: 10 }, 0, [11, 7], 1);
  return `<svg viewBox="0 0 22 14">${shape}</svg>`;
}
