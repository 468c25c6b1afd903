// A figure with its caption, its legend and its menu.

import { scales } from "./axes.js";
import { button, make, makeSvg, setText } from "./dom.js";
import { Menu } from "./menu.js";
import { keys, paint, paintPictures, SWATCH } from "./paint.js";
import { clear, needsPlotly, plot } from "./plotly.js";
import { isLive, Pointer } from "./pointer.js";
import { hasTippedPieces } from "./traces.js";

const STILL_AFTER_MS = 600; // a chart out of sight is drawn once the user has rested this long
const PIXELS_A_REM = 16;
const KEYBOARD_HELP = "The arrow keys move between its parts, and Enter picks one.";

export class Chart {
  title = make("b");
  about = make("span");
  legend = make("div", { className: "lr-legend" });
  svg = makeSvg();
  pictures = document.createElementNS(this.svg.namespaceURI, "g");
  plot = make("div", { className: "lr-plot" });
  player = button("", () => this.play(!this.playing), { className: "lr-play", hidden: true });
  larger = button("⤢", () => this.enlarge(!this.isLarge), { title: "Enlarge" });

  constructor(stage, name) {
    Object.assign(this, { stage, name, session: stage.session });
    this.menu = new Menu(this);
    this.pointer = new Pointer(this);
    const { halo, tip } = this.pointer;
    const words = make("div", {}, this.title, " ", this.about);
    const caption = make("figcaption", {}, words, this.player, this.larger, this.menu.element);
    this.area = make("div", { className: "lr-area" }, this.plot, halo, tip);
    this.element = make("figure", { className: "lr-chart" }, caption, this.legend, this.area);
    this.element.dataset.chart = name;
    this.observers = [
      new ResizeObserver(([{ contentRect }]) => {
        this.size = [contentRect.width, contentRect.height];
        this.retheme();
      }),
      new IntersectionObserver((entries) => {
        this.outOfSight = !entries.at(-1).isIntersecting;
        this.draw();
      }),
    ];
    for (const observer of this.observers) observer.observe(this.area);
  }

  // A figure that plays by itself has its own frame. Any other follows its slider.
  get frame() {
    return this.played ?? this.stage.frames[this.spec.scrub] ?? 0;
  }

  // Without the layers that are switched off.
  get figure() {
    const { data, layout } = this.spec.figure;
    return { data: data.filter((trace) => !this.stage.hidden.includes(trace.legendgroup)), layout };
  }

  get fullTitle() {
    const slider = this.stage.items.get(this.spec.scrub);
    return this.spec.title + (slider ? `, ${slider.spec.label} = ${this.frame}` : "");
  }

  get isLarge() {
    return this.element.classList.contains("lr-large");
  }

  sends(event) {
    return this.spec.figure.data.some((trace) => trace.meta?.event === event);
  }

  update() {
    const { title, about, height, figure } = this.spec;
    const live = figure.data.some((trace) => isLive(trace) || hasTippedPieces(trace));
    Object.assign(this.plot, {
      role: live ? "application" : "img",
      ariaLabel: live ? `${title}. ${KEYBOARD_HELP}` : title,
    });
    if (live) this.plot.tabIndex = 0;
    else this.plot.removeAttribute("tabindex");
    this.larger.ariaLabel = `Enlarge ${title}`;
    this.menu.opener.ariaLabel = `Layers and export of ${title}`;
    setText(this.title, title);
    setText(this.about, about);
    this.element.style.setProperty("--height", `${height / PIXELS_A_REM}rem`);
    this.offerFilm(figure.layout.meta?.film);
    this.redraw();
  }

  // Those who ask for less motion see the last frame, and can play it themselves.
  offerFilm(film) {
    this.player.hidden = !film;
    if (!film && !this.film) return;
    const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.film = film;
    this.played = film && (calm ? film.frames - 1 : 0);
    this.play(Boolean(film) && !calm);
  }

  play(on) {
    clearInterval(this.playing);
    const advance = () => {
      if (this.outOfSight || document.hidden) return;
      this.played = (this.played + 1) % this.film.frames;
      this.showFrame();
    };
    this.playing = on ? setInterval(advance, 1000 / this.film.rate) : null;
    this.player.title = on ? "Pause" : "Play";
    this.player.ariaLabel = `${this.player.title} ${this.spec.title}`;
  }

  redraw() {
    this.stale = true;
    const entries = keys(this.figure.data, this.font?.colour ?? "rgb(0,0,0)");
    const look = JSON.stringify(entries).replace(/lr-hatch-\d+/g, "");
    if (look !== this.legendLook) this.legend.replaceChildren(...entries.map(legendEntry));
    this.legendLook = look;
  }

  // Read once a resize or change of theme: asking on every redraw would force a layout.
  retheme() {
    const { color, fontFamily, fontSize } = getComputedStyle(this.area);
    if (!color) return; // it has left the page
    const recoloured = color !== this.font?.colour;
    const paper = getComputedStyle(this.pointer.tip).backgroundColor;
    this.font = { colour: color, paper, family: fontFamily, size: parseFloat(fontSize) };
    if (recoloured) this.redraw();
    this.showFrame();
  }

  showFrame() {
    this.stale = true;
    queueMicrotask(() => this.draw());
  }

  // A chart out of sight waits until it is scrolled to, or the user has been still for a while.
  draw(evenOutOfSight = false) {
    if (!this.stale || !this.size?.[0]) return;
    clearTimeout(this.timer);
    const { figure } = this;
    if (needsPlotly(figure)) {
      if (this.outOfSight === false) this.drawByPlotly(figure); // too slow to draw unseen
    } else if (this.outOfSight && !evenOutOfSight) {
      this.timer = setTimeout(() => this.draw(!this.session.moving), STILL_AFTER_MS);
    } else {
      this.paint(figure);
    }
  }

  drawByPlotly(figure) {
    Object.assign(this, { stale: false, drawn: null, where: null });
    this.svg.remove();
    this.pointer.redrawn();
    plot(this.plot, figure, this.frame, this.size, this.font);
  }

  paint(figure) {
    this.stale = false;
    if (!this.svg.parentNode) {
      clear(this.plot);
      this.plot.replaceChildren(this.svg);
    }
    // The axes stay put while a handle is held, or they would slide away under the pointer.
    const layout = this.handles?.held ? this.drawn.layout : figure.layout;
    this.drawn = { data: figure.data, layout };
    this.where = scales(layout, ...this.size, this.font);
    this.svg.innerHTML = paint(this.drawn, this.where, this.frame);
    const pictures = paintPictures(figure.data, this.where);
    if (pictures !== this.paintedPictures)
      this.pictures.innerHTML = this.paintedPictures = pictures;
    this.svg.querySelector(".lr-shapes").prepend(this.pictures);
    this.pointer.redrawn();
    this.handles?.settle();
  }

  enlarge(on) {
    if (on) this.stage.largeChart?.enlarge(false);
    this.larger.ariaPressed = this.element.classList.toggle("lr-large", on);
  }

  remove() {
    clearTimeout(this.timer);
    clearInterval(this.playing);
    clear(this.plot);
    this.menu.closed();
    for (const observer of this.observers) observer.disconnect();
  }
}

function legendEntry({ before, after, width, svg }) {
  const innerHTML = `<svg viewBox="0 0 ${width} ${SWATCH.height}">${svg}</svg>`;
  return make("span", {}, before, make("i", { innerHTML }), after);
}
