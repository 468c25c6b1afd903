// The stage's host on a published site. Each page's opening board and each step are ready made;
// any other question goes to Python, in a worker.

import { Stage, styled } from "./stage.js";

const given = JSON.parse(document.getElementById("ready").textContent);
const [byLink, byStep] = [given.links, given.steps].map((files) => new Map(Object.entries(files)));
const tabs = [...document.querySelectorAll("nav a")];
const tabOf = (view) => tabs.find((tab) => tab.dataset.views.split(" ").includes(view));
const sign = document.getElementById("python");
const fetched = new Map();
let worker, running, latest, ticket;

// The file that answers a question, if there is one.
function readyMade({ view, link, events, file, kept = {} }) {
  if (file || events.length > 1 || (session.isPersonal && running)) return; // no file has a visitor's own steps or work
  const [name, value] = events[0] ?? ["go", link || `view=${view}`];
  if (name === "go") return byLink.get(value);
  if (name === "view") return byLink.get(kept[value] ?? `view=${value}`);
  const carried =
    session.stored.course || /&(pinned=|tool=course)/.test([link, ...Object.values(kept)].join());
  if (name === "lesson" && !carried) return byStep.get(value);
}

async function serve(file, question) {
  if (!fetched.has(file))
    fetched.set(
      file,
      fetch(new URL(file, import.meta.url)).then((got) => got.json()),
    );
  const answer = await fetched.get(file).catch(() => void fetched.delete(file));
  await styled;
  if (question !== latest) return;
  if (!answer) return post(question);
  const unheld = ([name, digest, spec]) => [
    name,
    digest,
    question.held.includes(digest) ? null : spec,
  ];
  const regions = Object.entries(answer.regions).map(([name, items]) => [name, items.map(unheld)]);
  session.hear({ ...answer, id: question.id, regions: Object.fromEntries(regions) });
  // Python works the same board out unseen, so that the first drag finds its parts cached.
  if (question === latest) post({ id: 0, link: answer.link, patient: true });
}

// A busy worker hears no message. So it checks its question's ticket, which a newer one revokes.
function post(question) {
  worker ??= start();
  ticket = question.patient && URL.createObjectURL(new Blob());
  worker.postMessage({ question, ticket });
}

function start() {
  const failed = () => (sign.textContent = "Python did not load: reload the page to move things.");
  const onmessage = async ({ data }) => {
    if (data === "failed") return failed();
    await styled;
    if (data !== "running") return session.hear(JSON.parse(data));
    running = true;
    sign.textContent = "";
    performance.mark("python");
    if (session.isPersonal) session.refresh();
  };
  sign.textContent = "Loading Python: changes will follow…";
  return Object.assign(new Worker(new URL("worker.js", import.meta.url), { type: "module" }), {
    onmessage,
    onerror: failed,
  });
}

const host = {
  ask(question) {
    latest = question;
    if (ticket) ticket = URL.revokeObjectURL(ticket);
    const file = readyMade(question);
    if (file) serve(file, question);
    else post(question);
  },
  url: (view, link) => new URL(`?${link || `view=${view}`}`, location).href,
  samePage: (a, b) => tabOf(a) === tabOf(b),
};
const stage = new Stage(host);
const { session } = stage;
new MutationObserver(() => {
  for (const tab of tabs) tab.ariaCurrent = tab === tabOf(stage.root.dataset.view) ? "page" : null;
}).observe(stage.root, { attributeFilter: ["data-view"] });

function follow() {
  if (!location.search && given.first) history.replaceState(null, "", `?${given.first}`);
  session.open(tabs[0].dataset.views.split(" ")[0]);
}

for (const tab of tabs) {
  tab.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (tab.ariaCurrent) return;
    const last = Object.keys(session.kept).findLast((view) => tabOf(view) === tab);
    history.pushState(null, "", last ? `?${session.kept[last]}` : tab.href);
    scrollTo(0, 0);
    follow();
  };
}
addEventListener("popstate", follow);
document.querySelector("main").replaceChildren(stage.root);
follow();
