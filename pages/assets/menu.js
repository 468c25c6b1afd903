// A chart's ⋯ menu: its layers, and its exports.

import { button, clamp, make } from "./dom.js";
import { SIZES, saveImage } from "./image.js";

const WINDOW_MARGIN = 8;

const tick = (text, checked, onchange = null) =>
  make("label", {}, make("input", { type: "checkbox", checked, onchange }), text);

export class Menu {
  opener = make("summary", { title: "Layers and export" }, "⋯");
  panel = make("div");
  element = make("details", { className: "lr-menu", name: "lr-menu" }, this.opener, this.panel);

  constructor(chart) {
    this.chart = chart;
    this.element.ontoggle = () => (this.element.open ? this.opened() : this.closed());
  }

  opened() {
    this.panel.replaceChildren(...this.layers(), ...this.exports());
    this.position();
    this.whileOpen = new AbortController();
    const options = { capture: true, signal: this.whileOpen.signal };
    const closeIfOutside = ({ target }) => {
      if (!this.element.contains(target)) this.element.open = false;
    };
    addEventListener("pointerdown", closeIfOutside, options);
    for (const type of ["scroll", "resize"]) addEventListener(type, () => this.position(), options);
  }

  closed() {
    this.whileOpen?.abort();
    this.panel.replaceChildren();
  }

  // Under its button, or else over it, and always inside the window.
  position() {
    const { top, bottom, right } = this.opener.getBoundingClientRect();
    const { offsetWidth: width, offsetHeight: height } = this.panel;
    const inside = (start, length, room) =>
      clamp(start, WINDOW_MARGIN, room - length - WINDOW_MARGIN);
    const fitsUnder = bottom + height + WINDOW_MARGIN <= innerHeight;
    this.panel.style.left = `${inside(right - width, width, innerWidth)}px`;
    this.panel.style.top = `${inside(fitsUnder ? bottom : top - height, height, innerHeight)}px`;
  }

  layers() {
    const { spec, stage, session } = this.chart;
    const names = new Set(spec.figure.data.map((trace) => trace.legendgroup).filter(Boolean));
    const ticks = [...names].map((name) =>
      tick(name, !stage.hidden.includes(name), () => session.send("layer", name)),
    );
    return ticks.length ? [make("b", {}, "Layers"), ...ticks] : [];
  }

  exports() {
    const { chart } = this;
    const options = Object.keys(SIZES).map((name) => make("option", {}, name));
    const size = make("select", { ariaLabel: "Size" }, ...options);
    const titled = tick("With its title", true);
    const image = (format) => {
      const { data, layout } = chart.figure;
      const figure = { data: [...data, ...(chart.handles?.asTraces() ?? [])], layout };
      const title = titled.firstChild.checked ? chart.fullTitle : "";
      saveImage(chart.name, format, figure, chart.frame, SIZES[size.value], title);
    };
    const numbers = (format) => chart.session.export(chart.name, format);
    const saver = (label, action) =>
      button(label, action, { ariaLabel: `${label} of ${chart.spec.title}` });
    const savers = [
      saver("SVG", () => image("svg")),
      saver("PNG", () => image("png")),
      saver("CSV", () => numbers("csv")),
      saver("LaTeX", () => numbers("tex")),
    ];
    return [
      make("b", {}, "Export"),
      size,
      titled,
      make("div", { className: "lr-savers" }, ...savers),
    ];
  }
}
