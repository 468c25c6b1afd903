// The stage's host in Streamlit. One stage and one socket last the tab's life, across its pages.

import { Stage, styled } from "./stage.js";

const BASE = new URL("..", import.meta.url);
const RETRY_MS = 1000;
const OPENING_MS = 4000; // a proxy may hold a socket that it does not pass
const PAINTING_MS = 120;
const WRONG_KEY = 1008; // the code with which shell/socket.py closes
const LOST = "The server is out of reach, so these numbers may be out of date. Trying again…";
const NEVER_REACHED =
  "The server does not answer on its websocket, /lrcore-socket. A proxy must pass it. Trying again…";
const UPLOAD_GONE = "The server was restarted, and keeps no upload: open your file again.";
let given; // by the page that Streamlit shows
let rerun; // has Streamlit run the page again, for this tab
let socket;
let wasReached = false;
const owedNotices = [];
let moving;

const host = {
  ask: (question) => socket?.readyState === WebSocket.OPEN && socket.send(JSON.stringify(question)),
  url: (view, link) => new URL(given.paths[view] + (link && `?${link}`), BASE).href,
  samePage: (a, b) => given.paths[a] === given.paths[b],
  // Streamlit follows the history, so this brings it to the page that the stage has moved to.
  // It waits until the new board is painted, as a change of page costs Streamlit several frames.
  moved() {
    clearTimeout(moving);
    moving = setTimeout(() => {
      if (!host.samePage(session.view, given.view) && !stage.presenting)
        dispatchEvent(new PopStateEvent("popstate"));
    }, PAINTING_MS);
  },
};
const stage = new Stage(host);
const { session } = stage;
// For whoever drives the page: the address and Streamlit have caught up with the stage.
globalThis.isAtRest = () =>
  !session.unwritten && (stage.presenting || host.samePage(session.view, given.view));

// What the tab hands itself across a reload: its token, and the settings of /your_data, which are
// in no address. They are stored only while the page is away, so a duplicate of the tab gets neither.
const RELOAD = "lrcore-reload";
let tab;
try {
  const store = sessionStorage;
  const left = JSON.parse(store.getItem(RELOAD)) ?? {};
  store.removeItem(RELOAD);
  tab = left.tab;
  if (left.link) session.kept.your_data = left.link;
  addEventListener("pageshow", () => store.removeItem(RELOAD));
  addEventListener("pagehide", () =>
    store.setItem(RELOAD, JSON.stringify({ tab, link: session.kept.your_data })),
  );
} catch {
  // An embedded page may be denied storage; a reload then starts afresh.
}

function connect() {
  const mine = new WebSocket(new URL("lrcore-socket", BASE).href.replace("http", "ws"));
  socket?.close();
  socket = mine;
  setTimeout(() => mine.readyState === WebSocket.CONNECTING && mine.close(), OPENING_MS);
  mine.onopen = () => {
    mine.send(`${given.key} ${tab}`);
    session.repeat();
  };
  mine.onmessage = ({ data }) => styled.then(() => hear(JSON.parse(data)));
  mine.onclose = ({ code }) => {
    if (socket !== mine) return;
    stage.showConnection(wasReached ? LOST : NEVER_REACHED);
    // A new server has a new key, and hands it only to a page that Streamlit runs.
    if (code === WRONG_KEY) rerun();
    setTimeout(() => socket === mine && connect(), RETRY_MS);
  };
}

function hear(answer) {
  wasReached = true;
  stage.showConnection("");
  answer.notices?.unshift(...owedNotices.splice(0));
  session.hear(answer);
}

function follow() {
  const path = location.pathname.slice(BASE.pathname.length).replace(/\/$/, "");
  const view = Object.keys(given.paths).find((each) => given.paths[each] === path);
  if (location.href !== session.address) session.open(view ?? given.view);
}

addEventListener("popstate", () => given && follow());
// A click on the page's own entry in the navigation clears the address, and mounts nothing anew.
globalThis.navigation?.addEventListener("currententrychange", () =>
  setTimeout(() => given && follow()),
);

export function mount({ data, parentElement, setTriggerValue }) {
  const before = given;
  given = data;
  stage.attach(parentElement);
  follow();
  tab ??= data.tab;
  rerun = () => setTriggerValue("tab", tab);
  if (data.tab !== tab) rerun();
  if (data.key !== before?.key) {
    if (before?.uploaded) owedNotices.push(UPLOAD_GONE);
    connect();
  } else if (data.revision !== before.revision) {
    session.stopped = false; // Stop was meant for the work on another file
    session.refresh();
  }
}
