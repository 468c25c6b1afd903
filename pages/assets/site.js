// The stage's host on a published site. Each page's opening board and each step are ready made;
// any other question goes to Python, in a worker.

import { download } from "./packed.js";
import { Stage, styled } from "./stage.js";

const LOADING = "Loading Python: changes will follow…";
const NOT_LOADED = "Python did not load";
const UNANSWERED = `${NOT_LOADED}, so only the steps and each page's first view can be shown.`;

const given = JSON.parse(document.getElementById("ready").textContent);
const canonical = (link) => `${new URLSearchParams(link)}`; // mailers and browsers escape differently
const fileOfLink = new Map(
  Object.entries(given.links).map(([link, file]) => [canonical(link), file]),
);
const linkOfStep = new Map(Object.entries(given.steps));
const folder = (name) => new URL(`${given.folders[name]}/`, location).href;
const tabs = [...document.querySelectorAll("nav a")];
const tabOf = (view) => tabs.find((tab) => tab.dataset.views.split(" ").includes(view));
const sign = document.getElementById("python");
let worker;
let isRunning = false;
let latest; // the question that the stage waits on
let posted; // the last question that went to Python
let ticket;
let isFileMissing = false;

// The link that a question leads to, if that can be told without Python.
function destination({ view, link, events, file, kept }) {
  const [name, value] = events.at(-1) ?? ["go", link || `view=${view}`];
  const needsEarlierEvents = events.length > 1 && (isRunning || name !== "lesson");
  if (file || needsEarlierEvents || (session.isPersonal && isRunning)) return;
  if (name === "go") return value;
  if (name === "view") return kept[value] ?? `view=${value}`;
  const carriesOver = /&(pinned=|tool=course)/.test([link, ...Object.values(kept)].join());
  if (name === "lesson" && !carriesOver && !session.stored.course) return linkOfStep.get(value);
}

async function serve(file, question) {
  const content = await download(folder("course") + file).catch(() => null);
  await styled;
  if (question !== latest) return;
  isFileMissing = !content;
  if (isFileMissing) return post(question);
  const answer = JSON.parse(new TextDecoder().decode(content));
  for (const entry of Object.values(answer.regions).flat()) {
    const [, digest] = entry;
    if (question.held.includes(digest)) entry[2] = null; // as Python leaves out what is on show
  }
  hear({ ...answer, id: question.id });
  // Python works the same board out unseen, so that the first drag finds its parts cached.
  if (question === latest) post({ id: 0, link: answer.link, patient: true });
}

function hear(answer) {
  stage.showConnection("");
  session.hear(answer);
  // The site may have been published again: site/watch.js finds out.
  const suspect = isFileMissing || answer.failed;
  if (suspect && !session.asked) dispatchEvent(new Event("lrcore-missing"));
}

// A busy worker hears no message. So it checks its question's ticket, which a newer one revokes.
function post(question) {
  if (!worker) startPython();
  posted = question;
  ticket = question.patient && URL.createObjectURL(new Blob());
  worker.postMessage({ question, ticket });
}

function startPython() {
  sign.textContent = LOADING;
  worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  worker.postMessage({ python: folder("python"), course: folder("course") });
  worker.onerror = giveUp;
  worker.onmessage = async ({ data }) => {
    await styled;
    if (data !== "running") return hear(JSON.parse(data));
    isRunning = true;
    sign.textContent = "";
    performance.mark("python");
    if (session.isPersonal) session.refresh();
  };
}

// Until the next question, which tries again. One that is out would hold up all the rest.
function giveUp() {
  worker.terminate();
  worker = null;
  isRunning = false;
  sign.textContent = NOT_LOADED;
  dispatchEvent(new Event("lrcore-missing"));
  if (posted !== latest) return;
  session.hear({ id: latest.id, failed: true });
  stage.showNotices(["Nothing was changed. Check your connection, and try again."]);
  stage.showConnection(UNANSWERED);
}

const host = {
  ask(question) {
    latest = question;
    if (ticket) URL.revokeObjectURL(ticket);
    const file = fileOfLink.get(canonical(destination(question)));
    if (file) serve(file, question);
    else post(question);
  },
  url: (view, link) => new URL(`?${link || `view=${view}`}`, location).href,
  samePage: (a, b) => tabOf(a) === tabOf(b),
};
const stage = new Stage(host);
const { session } = stage;
// For whoever drives the page: the address has caught up with the stage.
globalThis.isAtRest = () => !session.unwritten;

function follow() {
  if (!location.search && given.first) history.replaceState(null, "", `?${given.first}`);
  const [opening] = tabs[0].dataset.views.split(" ");
  session.open(opening);
}

function openTab(event) {
  const tab = event.currentTarget;
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (tab.ariaCurrent) return;
  const last = Object.keys(session.kept).findLast((view) => tabOf(view) === tab);
  history.pushState(null, "", last ? session.urlOf(session.kept[last]) : tab.href);
  scrollTo(0, 0);
  follow();
}

function markCurrentTab() {
  for (const tab of tabs) tab.ariaCurrent = tab === tabOf(stage.root.dataset.view) ? "page" : null;
}

for (const tab of tabs) tab.onclick = openTab;
new MutationObserver(markCurrentTab).observe(stage.root, { attributeFilter: ["data-view"] });
addEventListener("popstate", follow);
document.querySelector("main").replaceChildren(stage.root);
follow();
