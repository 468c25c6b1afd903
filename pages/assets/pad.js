// A square to draw on, by pointer or keyboard. It sends its strokes, each a list of cell numbers.

import { clamp, make, setText } from "./dom.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEY_STEP = 5; // cells
const LEAST_STEP = 2; // shorter moves would only lengthen the link
const HINT = "Keys: the arrows move the pen, and Space lowers or lifts it.";
const FULL = "The pad is full: clear it to draw more.";

export class Pad {
  strokes = [];
  isDown = false;

  constructor(stage, name) {
    this.name = name;
    this.session = stage.session;
    this.title = make("b");
    this.hint = make("span");
    this.paper = make("div", { tabIndex: 0, role: "application", ariaDescription: HINT });
    this.paper.innerHTML = "<svg><path/><path/><circle r='2'/></svg>";
    [this.under, this.line, this.nib] = this.paper.firstChild.children;
    const caption = make("figcaption", {}, make("div", {}, this.title, " ", this.hint));
    this.element = make("figure", { className: "lr-pad" }, caption, make("div", {}, this.paper));

    this.paper.onpointerdown = (event) => {
      if (event.button || !event.isPrimary) return;
      this.paper.setPointerCapture(event.pointerId);
      this.follow(event);
      this.lower();
    };
    this.paper.onpointermove = (event) => event.isPrimary && event.buttons && this.follow(event);
    // Else Chromium takes a quick stroke for a fling, and the next tap only stops it.
    this.paper.addEventListener("touchmove", (event) => event.preventDefault());
    this.paper.onlostpointercapture = this.paper.onblur = () => this.lift();
    this.paper.onkeydown = (event) => this.pressed(event);
  }

  update() {
    const { label, side, ink } = this.spec;
    setText(this.title, label);
    this.paper.ariaLabel = label;
    this.paper.firstChild.setAttribute("viewBox", `0 0 ${side} ${side}`);
    const squares = ink.flatMap((row, y) => row.map((on, x) => (on ? `M${x},${y}h1v1h-1z` : "")));
    this.under.setAttribute("d", squares.join(""));
    this.under.setAttribute("transform", `scale(${side / (ink.length || 1)})`);
    this.at ??= [side / 2, side / 2];
  }

  // Take Python's strokes, unless the user has newer ones.
  settle() {
    if (this.isDown || this.session.pending(this.name)) return;
    this.strokes = structuredClone(this.spec.strokes);
    this.paint();
  }

  get isFull() {
    return this.strokes.flat().length >= this.spec.most_points;
  }

  placeOf(cell) {
    return [cell % this.spec.side, Math.floor(cell / this.spec.side)];
  }

  follow({ clientX, clientY }) {
    const { left, top, width } = this.paper.getBoundingClientRect();
    const scale = this.spec.side / width;
    this.move(scale * (clientX - left), scale * (clientY - top));
  }

  pressed(event) {
    if (event.key in ARROWS) {
      this.move(...ARROWS[event.key].map((sign, axis) => this.at[axis] + sign * KEY_STEP));
    } else if (![" ", "Enter"].includes(event.key)) return;
    else if (this.isDown) this.lift();
    else this.lower();
    event.preventDefault();
    event.stopPropagation(); // while presenting, these keys would change the step
  }

  move(...to) {
    this.at = to.map((value) => clamp(Math.round(value), 0, this.spec.side - 1));
    if (this.isDown && !this.isFull) {
      const [x, y] = this.placeOf(this.strokes.at(-1).at(-1));
      if (Math.hypot(this.at[0] - x, this.at[1] - y) >= LEAST_STEP) this.mark();
    }
    this.paint();
  }

  lower() {
    if (this.isFull) return;
    this.isDown = true;
    this.strokes.push([]);
    this.mark();
    this.paint();
  }

  mark() {
    const [x, y] = this.at;
    this.strokes.at(-1).push(y * this.spec.side + x);
    this.session.send(this.name, structuredClone(this.strokes), { moving: true, discrete: false });
  }

  lift() {
    if (!this.isDown) return;
    this.isDown = false;
    this.session.release();
    this.paint();
  }

  paint() {
    const path = (stroke) => `M${stroke.map((cell) => this.placeOf(cell)).join("L")}h0`;
    this.line.setAttribute("d", this.strokes.map(path).join(""));
    this.nib.setAttribute("transform", `translate(${this.at})`);
    this.element.classList.toggle("lr-down", this.isDown);
    this.element.classList.toggle("lr-blank", !this.strokes.length && !this.spec.ink.length);
    setText(this.hint, this.isFull ? FULL : "by mouse, finger, or arrow keys and Space.");
  }
}
