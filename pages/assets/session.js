// The tab's one state, a link, and the queue of events that change it.
//
// A host gives `ask(question)`, calls `hear(answer)`, and maps links to addresses with `url`.
// One question is out at a time. Its events leave the queue only with its answer.

import { keep, recall } from "./storage.js";

const PATIENT_AFTER_MS = 120;
const ADDRESS_EVERY_MS = 350; // browsers limit how often the address may change
const LONGEST_QUERY = 2000; // hosts refuse long addresses, but are never sent what follows a #
const NOT_KEPT = "This browser keeps nothing for this page: save your course or hand-in as a file.";

export class Session {
  queue = []; // { name, value, discrete, begins, file }
  kept = {}; // the latest link of each view
  held = []; // the digests of the items on the stage
  stored = recall();
  count = 0;
  moving = "";
  gesture = ""; // the slider or handle whose moves are one entry of the history

  constructor(host, stage) {
    Object.assign(this, { host, stage });
    addEventListener("storage", () => {
      this.stored = { ...recall(), undo: null }; // an edit is undone only in the tab that made it
      if (this.view) this.refresh();
    });
  }

  // Whether an answer may differ from the one that any other visitor would get.
  get isPersonal() {
    return Boolean(this.stored.course || this.stored.work);
  }

  // Show what the address says; with no query, what `view`'s page last showed.
  open(view) {
    const last = Object.keys(this.kept).findLast((each) => this.host.samePage(each, view));
    const query = location.hash.startsWith("#v=") ? location.hash : location.search;
    this.view = view;
    this.link = query.slice(1) || this.kept[last] || "";
    this.address = location.href;
    this.queue = [];
    this.gesture = "";
    this.asked = this.unwritten = null;
    this.stopped = this.owesEntry = false;
    this.refresh();
  }

  urlOf(link) {
    if (link.length <= LONGEST_QUERY) return this.host.url(this.view, link);
    return `${this.host.url(this.view, `view=${this.view}`)}#${link}`;
  }

  // A control that moves keeps only its latest value. Back undoes a discrete event, or a whole drag.
  send(name, value, { moving = false, discrete = true, undoable = true } = {}) {
    if (undoable) this.stage.interrupt(name);
    const begins = undoable && (discrete || name !== this.gesture);
    if (undoable) this.gesture = discrete ? "" : name;
    const last = this.queue.at(-1);
    if (!discrete && !begins && last?.name === name && !last.sent) last.value = value;
    else this.queue.push({ name, value, discrete, begins });
    this.moving = moving ? name : "";
    this.next();
  }

  export(name, format = "") {
    this.queue.push({ file: [name, format] });
    this.next();
  }

  release() {
    this.gesture = "";
    this.moving = "";
    this.refresh();
  }

  refresh() {
    this.stale = true;
    this.next();
  }

  // After a lost connection: asking again is safe.
  repeat() {
    this.asked = null;
    this.refresh();
  }

  // Whether a value of this name is on its way to Python, so that Python's is out of date.
  pending(name) {
    return this.queue.some((event) => event.name === name);
  }

  next(patient = false) {
    if (this.asked && !this.asked.patient) return;
    if (!patient && !this.stale && !this.queue.length) return;
    clearTimeout(this.patience);
    const end = this.queue.findIndex((event) => event.file || event.discrete) + 1;
    const taken = this.queue.slice(0, end || undefined);
    for (const event of taken) event.sent = true;
    const { view, link, moving, held, stored, kept } = this;
    const events = taken.filter((event) => event.name);
    this.stale = false;
    this.asked = { id: ++this.count, taken, patient };
    this.stage.showBusy(patient ? "later" : "now");
    this.host.ask({
      id: this.count,
      view,
      link,
      moving,
      patient,
      held,
      stored,
      events: events.map((event) => [event.name, event.value]),
      sliding: events.filter((event) => !event.discrete).map((event) => event.name),
      file: taken.at(-1)?.file,
      kept: moving ? {} : kept,
    });
  }

  // Any newer question ends a patient one; this one asks for nothing more.
  stop() {
    this.stopped = true;
    this.refresh();
  }

  resume() {
    this.stopped = false;
    this.next(true);
  }

  hear(answer) {
    if (answer.id !== this.asked?.id) return;
    if ("progress" in answer) return this.stage.showProgress(answer.progress);
    const { taken } = this.asked;
    this.asked = null;
    this.queue.splice(0, taken.length);
    if (taken.length) this.stopped = false;
    if (answer.failed)
      this.stage.showNotices(["Nothing was changed: lrcore met a fault of its own."]);
    else this.accept(answer, taken);
    if (answer.waiting && !this.stopped && !this.moving) {
      this.patience = setTimeout(() => this.next(true), PATIENT_AFTER_MS);
    }
    this.stage.showBusy(answer.waiting ? (this.stopped ? "stopped" : "later") : "");
    this.next(); // Python works on the next question while this answer is drawn
    if (!answer.failed)
      this.stage.show(answer, answer.notices.length ? [] : taken.map((event) => event.name));
  }

  accept(answer, taken) {
    const { view, link, linked, notices } = answer;
    const moved = link !== this.link;
    Object.assign(this, {
      view,
      link,
      held: Object.values(answer.regions)
        .flat()
        .map(([, digest]) => digest),
    });
    delete this.kept[view];
    this.kept[view] = link;
    if (Object.keys(answer.stored).length) {
      Object.assign(this.stored, answer.stored);
      if (!keep(this.stored)) notices.push(NOT_KEPT);
    }
    if (taken.length || notices.length || moved) this.stage.showNotices(notices);
    this.url = this.urlOf(linked ? link : "");
    // A drag's first move may change nothing; its entry then waits for one that does.
    this.owesEntry ||= taken.some((event) => event.begins);
    this.write(moved && linked && this.owesEntry);
    if (moved || !(this.gesture || this.queue.length)) this.owesEntry = false;
  }

  write(push) {
    if (location.href !== this.address) return; // the user has left this entry of the history
    if (push) {
      if (this.unwritten) history.replaceState(history.state, "", this.unwritten);
      history.pushState(history.state, "", this.url);
    } else if (this.pause) {
      this.unwritten = this.url;
      return;
    } else if (this.url !== this.address) {
      history.replaceState(history.state, "", this.url);
      this.pause = setTimeout(() => {
        this.pause = null;
        if (this.unwritten) this.write(false);
      }, ADDRESS_EVERY_MS);
    }
    Object.assign(this, { address: location.href, unwritten: null });
    this.host.moved?.(this.view);
  }
}
