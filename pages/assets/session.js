// The tab's one state, a link, and the queue of events that change it.
//
// A host gives `ask(question)`, calls `hear(answer)`, and maps links to addresses with `url`.
// One question is out at a time. Its events leave the queue only with its answer.

const PATIENT_AFTER_MS = 120;
const ADDRESS_EVERY_MS = 350; // browsers limit how often the address may change
const COURSE = "lrcore-course";

function stored(text) {
  try {
    if (text !== undefined) localStorage.setItem(COURSE, text);
    return localStorage.getItem(COURSE) ?? "";
  } catch {
    return undefined; // an embedded page may be denied storage
  }
}

export class Session {
  queue = []; // { name, value, discrete, file }
  kept = {}; // the latest link of each view
  held = []; // the digests of the items on the stage
  count = 0;
  moving = "";

  constructor(host, stage) {
    Object.assign(this, { host, stage, course: stored() ?? "" });
    addEventListener("storage", () => (this.course = stored() ?? this.course));
  }

  // Show what the address says; with no query, what `view`'s page last showed.
  open(view) {
    const last = Object.keys(this.kept).findLast((each) => this.host.samePage(each, view));
    Object.assign(this, { view, link: location.search.slice(1) || this.kept[last] || "" });
    Object.assign(this, {
      queue: [],
      asked: null,
      stopped: false,
      address: location.href,
      unwritten: null,
    });
    this.refresh();
  }

  // A control that moves keeps only its latest value. A discrete event is a step in the history.
  send(name, value, { moving = false, discrete = true } = {}) {
    this.stage.interrupt(name);
    const last = this.queue.at(-1);
    if (!discrete && last?.name === name && !last.sent) last.value = value;
    else this.queue.push({ name, value, discrete });
    this.moving = moving ? name : "";
    this.next();
  }

  export(name, format = "") {
    this.queue.push({ file: [name, format] });
    this.next();
  }

  release() {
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
    const { view, link, moving, course, undo } = this;
    this.stale = false;
    this.asked = { id: ++this.count, taken, patient };
    this.stage.showBusy(patient ? "later" : "now");
    this.host.ask({
      id: this.count,
      view,
      link,
      moving,
      patient,
      course,
      events: taken.filter((event) => event.name).map((event) => [event.name, event.value]),
      file: taken.at(-1)?.file,
      held: this.held,
      ...(moving ? {} : { undo, kept: this.kept }),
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
    if ("course" in answer) {
      Object.assign(this, { course: answer.course, undo: answer.undo });
      if (taken.length) stored(answer.course);
    }
    if (taken.length || notices.length || moved) this.stage.showNotices(notices);
    this.url = this.host.url(view, linked ? link : "");
    this.write(moved && linked && taken.some((event) => event.discrete));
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
