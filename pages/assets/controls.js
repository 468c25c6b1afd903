// Every item but charts and their handles. `update` shows a new spec; `settle` takes Python's
// value, unless the user has a newer one.

import { button, clamp, make, setText } from "./dom.js";

class Control {
  constructor(stage, name) {
    Object.assign(this, { stage, name, session: stage.session });
  }

  labelled(input) {
    this.input = Object.assign(input, { id: `lr-${this.name}` });
    this.label = make("label", { htmlFor: input.id });
    return [this.label, input];
  }

  update() {
    setText(this.label, this.spec.label);
    this.element.title = this.spec.help;
  }
}

export class Slider extends Control {
  constructor(stage, name) {
    super(stage, name);
    const [label, input] = this.labelled(make("input", { type: "range" }));
    const icon = (title, className, onclick) =>
      button("", onclick, { ariaLabel: title, title, className });
    this.readout = make("b");
    this.play = icon("Play", "lr-play", () => (this.playing ? this.pause() : this.start()));
    this.back = icon("Step back", "lr-back", () => this.step(-1));
    this.forward = icon("Step forward", "lr-forward", () => this.step(1));
    this.element = make(
      "div",
      { className: "lr-slider" },
      this.play,
      this.back,
      this.forward,
      make("div", {}, make("div", {}, label, this.readout), input),
    );
    input.oninput = () => {
      this.pause();
      this.moved();
    };
    input.onpointerdown = () => {
      this.held = true;
      const done = new AbortController();
      const letGo = () => {
        done.abort();
        this.held = false;
        this.session.release();
      };
      for (const end of ["pointerup", "pointercancel"])
        addEventListener(end, letGo, { signal: done.signal });
    };
  }

  get index() {
    return Math.round((this.input.valueAsNumber - this.input.min) / this.input.step);
  }

  set index(index) {
    this.input.value = +this.input.min + index * this.input.step;
  }

  update() {
    super.update();
    const { help, stops, play, steppers } = this.spec;
    const last = stops.length - 1;
    const step = +((stops[last] - stops[0]) / last).toPrecision(9);
    const even = stops.every((stop, index) => Math.abs(stops[0] + index * step - stop) < 1e-9);
    // Even stops are the input's own values; others are reached by their index.
    Object.assign(
      this.input,
      even ? { min: stops[0], max: stops[last], step } : { min: 0, max: last, step: 1 },
    );
    this.input.ariaDescription = help;
    this.play.hidden = !play;
    this.back.hidden = this.forward.hidden = !steppers;
  }

  settle() {
    if (this.held || this.session.pending(this.name)) return;
    const gaps = this.spec.stops.map((stop) => Math.abs(stop - this.spec.value));
    this.index = gaps.indexOf(Math.min(...gaps));
    this.show(this.spec.value);
  }

  show(value) {
    const { stops, words } = this.spec;
    this.input.ariaValueText =
      words[stops.indexOf(value)] || value.toLocaleString("en").replace("-", "−");
    setText(this.readout, this.input.ariaValueText);
    this.input.style.setProperty("--filled", `${(100 * this.index) / (stops.length - 1)}%`);
    this.stage.showFrame(this.name, value);
  }

  moved() {
    const value = this.spec.stops[this.index];
    this.session.send(this.name, value, { moving: this.held, discrete: false });
    this.show(value);
  }

  step(by) {
    this.pause();
    this.index += by;
    this.moved();
  }

  start() {
    const last = () => this.spec.stops.length - 1;
    if (this.index === last()) this.index = 0;
    this.playing = setInterval(
      () => {
        this.index += 1;
        this.moved();
        if (this.index === last()) this.pause();
      },
      clamp(12000 / last(), 120, 900),
    );
    this.play.ariaLabel = this.play.title = "Pause";
    this.moved();
  }

  pause() {
    this.playing = clearInterval(this.playing);
    this.play.ariaLabel = this.play.title = "Play";
  }

  remove() {
    this.pause();
  }
}

export class Choice extends Control {
  element = make("div");

  update() {
    const { look, label, options } = this.spec;
    const choose = (index) => this.session.send(this.name, this.spec.options[index][0]);
    const shape = JSON.stringify([look, label, options]);
    if (shape === this.shape) return;
    Object.assign(this, { shape, input: null });
    Object.assign(this.element, { className: `lr-choice lr-${look}-look`, title: this.spec.help });
    if (look === "tabs") {
      this.tabs = options.map(([, title], index) => button(title, () => choose(index)));
      return this.element.replaceChildren(
        make("div", { role: "group", ariaLabel: label }, ...this.tabs),
      );
    }
    const select = make(
      "select",
      { onchange: () => choose(select.selectedIndex) },
      ...options.map(([, title]) => make("option", {}, title)),
    );
    const focused = this.element.contains(document.activeElement);
    this.element.replaceChildren(...this.labelled(select));
    if (focused) select.focus();
    super.update();
  }

  settle() {
    if (this.session.pending(this.name)) return;
    const chosen = this.spec.options.findIndex(([value]) => value === this.spec.value);
    if (this.input) this.input.selectedIndex = chosen;
    else for (const [index, tab] of this.tabs.entries()) tab.ariaPressed = index === chosen;
  }
}

export class Button extends Control {
  element = button("", () => this.press());

  press() {
    if (this.name === "present") this.stage.present(true);
    else if (this.spec.event === "lesson" && this.session.pending("lesson"))
      this.stage.presses.push(this);
    else this.session.send(this.spec.event || this.name, this.spec.value);
  }

  update() {
    const { label, symbol, help, disabled, pressed, primary } = this.spec;
    setText(this.element, symbol || label);
    Object.assign(this.element, {
      disabled: Boolean(disabled),
      ariaPressed: pressed ?? null,
      ariaLabel: symbol ? label : null,
      title: help || (symbol ? label : ""),
      className: primary ? "lr-button lr-primary" : "lr-button",
    });
  }
}

export class Download extends Button {
  press() {
    this.session.export(this.name);
  }
}

export class Opener extends Control {
  constructor(stage, name) {
    super(stage, name);
    const [label, input] = this.labelled(make("input", { type: "file" }));
    this.element = make("div", { className: "lr-opener" }, input, label);
    input.onchange = async () => {
      // Past any file's limit, so that Python still refuses a large one by name.
      const text = await input.files[0]?.slice(0, 2e6).text();
      input.value = "";
      if (text !== undefined) this.session.send(name, text);
    };
  }

  settle() {
    this.input.accept = this.spec.accept;
  }
}

export class Entry extends Control {
  constructor(stage, name) {
    super(stage, name);
    const onchange = () => this.session.send(name, this.input.value);
    this.element = make(
      "div",
      { className: "lr-entry" },
      ...this.labelled(make("input", { onchange })),
    );
  }

  update() {
    super.update();
    this.input.value = this.spec.value;
  }

  settle() {
    if (document.activeElement !== this.input && !this.session.pending(this.name))
      this.input.value = this.spec.value;
  }
}

export class Text extends Entry {
  constructor(stage, name) {
    super(stage, name);
    const oninput = () =>
      this.session.send(name, this.input.value, { discrete: false, undoable: false });
    const [label, area] = this.labelled(make("textarea", { oninput, maxLength: 4000 }));
    this.element = make("div", { className: "lr-text" }, label, area);
  }

  // Python's text is older than what is being typed, so only `settle` may show it.
  update() {
    setText(this.label, this.spec.label);
    this.input.rows = this.spec.lines;
  }
}

export class Ticks extends Control {
  element = make("fieldset", { className: "lr-ticks" });

  update() {
    const { label, boxes } = this.spec;
    const shape = JSON.stringify(boxes.map(([value]) => value));
    if (shape === this.shape) return;
    this.shape = shape;
    this.inputs = boxes.map(([value]) =>
      make("input", { type: "checkbox", onchange: () => this.session.send(this.name, value) }),
    );
    const labels = boxes.map(([, title], index) => make("label", {}, this.inputs[index], title));
    this.element.replaceChildren(make("legend", {}, label), ...labels);
    this.element.hidden = !boxes.length;
  }

  settle() {
    if (this.session.pending(this.name)) return;
    for (const [index, [, , ticked]] of this.spec.boxes.entries())
      this.inputs[index].checked = ticked;
  }
}

const drafts = new Map(); // what was typed in a box and not yet used; it outlasts the form

export class Form extends Control {
  element = make("div", { className: "lr-form" });

  update() {
    const { label, help, boxes } = this.spec;
    const shape = JSON.stringify([label, Object.keys(boxes)]);
    if (shape !== this.shape) {
      this.shape = shape;
      this.about = make("small");
      this.areas = Object.keys(boxes).map(() =>
        make("textarea", { spellcheck: false, maxLength: 20000 }),
      );
      const submit = () =>
        this.session.send(
          this.name,
          this.areas.map((area) => area.value),
        );
      this.element.replaceChildren(
        ...Object.keys(boxes).map((name, index) => make("label", {}, name, this.areas[index])),
        make("div", {}, button(label, submit, { className: "lr-primary" }), this.about),
      );
    }
    setText(this.about, help);
  }

  keys() {
    return Object.keys(this.spec.boxes).map(
      (name) => `${this.stage.root.dataset.view} ${this.name} ${name}`,
    );
  }

  settle() {
    const texts = Object.values(this.spec.boxes);
    this.keys().forEach((key, index) => {
      const area = this.areas[index];
      const text = drafts.get(key) ?? texts[index];
      if (area.value !== text) area.value = text;
      area.oninput = () => drafts.set(key, area.value);
    });
  }

  static used(view, name) {
    for (const key of drafts.keys()) if (key.startsWith(`${view} ${name} `)) drafts.delete(key);
  }
}

export class Code extends Control {
  constructor(stage, name) {
    super(stage, name);
    this.text = make("pre", { tabIndex: 0 });
    this.about = make("small");
    this.label = button("", () => {
      getSelection().selectAllChildren(this.text);
      document.execCommand("copy"); // the newer call is missing on a plain http address
    });
    this.element = make(
      "div",
      { className: "lr-code" },
      make("div", {}, this.label, this.about),
      this.text,
    );
  }

  settle() {
    setText(this.about, this.spec.help);
    setText(this.text, this.spec.is_link ? this.session.urlOf(this.spec.text) : this.spec.text);
  }
}

export class Note extends Control {
  element = make("div");

  update() {
    this.element.className = `lr-note lr-${this.spec.look}`;
    this.element.role = this.spec.look === "verdict" ? "status" : null;
    this.showFrame();
  }

  showFrame() {
    const frames = [this.spec.html].flat();
    const html = frames[Math.min(this.stage.frames[this.spec.scrub] ?? 0, frames.length - 1)];
    if (html === this.html) return;
    this.element.innerHTML = this.html = html;
    for (const link of this.element.querySelectorAll("a:not([data-go])")) link.target = "_blank";
  }
}

export class Table extends Control {
  element = make("figure", { className: "lr-table" });

  update() {
    const { title, about, columns, values, chosen } = this.spec;
    const [first, ...rest] = columns.map(([, cells]) => cells);
    const rows = first.map((heading, index) => {
      const pick = () => this.session.send(this.name, values[index]);
      const head = make("th", { scope: "row" }, values.length ? button(heading) : heading);
      return make(
        "tr",
        values.length
          ? { onclick: pick, className: "lr-pick", ariaCurrent: values[index] === chosen }
          : {},
        head,
        ...rest.map((cells) => make("td", {}, cells[index] ?? "")),
      );
    });
    this.body = make(
      "div",
      { tabIndex: 0 },
      make(
        "table",
        {},
        make("thead", {}, make("tr", {}, ...columns.map(([name]) => make("th", {}, name)))),
        make("tbody", {}, ...rows),
      ),
    );
    const saver = (label, format) =>
      button(label, () => this.session.export(this.name, format), {
        ariaLabel: `${label} of ${title}`,
      });
    this.element.replaceChildren(
      make(
        "figcaption",
        {},
        make("div", {}, make("b", {}, title), " ", make("span", {}, about)),
        saver("CSV", "csv"),
        saver("LaTeX", "tex"),
      ),
      this.body,
    );
    // Noted as it changes, since asking for it here would lay the page out in every frame of a drag.
    this.body.onscroll = ({ target }) => (this.scrolled = target.scrollTop);
    if (this.scrolled) this.body.scrollTop = this.scrolled;
  }
}
