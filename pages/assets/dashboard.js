// The stage's host in Streamlit. One stage and one socket last the tab's life, across its pages.

import { Stage, styled } from "./stage.js";

const BASE = new URL("..", import.meta.url);
const RETRY_MS = 1000;
let given; // by the page that Streamlit shows
let socket;

const host = {
  ask: (question) => socket?.readyState === WebSocket.OPEN && socket.send(JSON.stringify(question)),
  url: (view, link) => new URL(given.paths[view] + (link && `?${link}`), BASE).href,
  samePage: (a, b) => given.paths[a] === given.paths[b],
  // Streamlit follows the history, so this brings it to the page that the stage has moved to.
  // It waits until the new board is painted, as a change of page costs Streamlit several frames.
  moved() {
    clearTimeout(host.timer);
    host.timer = setTimeout(() => {
      if (!host.samePage(session.view, given.view) && !stage.presenting)
        dispatchEvent(new PopStateEvent("popstate"));
    }, 120);
  },
};
const stage = new Stage(host);
const { session } = stage;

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
  socket?.close();
  const mine = new WebSocket(new URL("lrcore-socket", BASE).href.replace("http", "ws"));
  socket = mine;
  mine.onopen = () => {
    mine.send(`${given.key} ${tab}`);
    session.repeat();
  };
  mine.onmessage = ({ data }) => styled.then(() => session.hear(JSON.parse(data)));
  mine.onclose = () => setTimeout(() => socket === mine && connect(), RETRY_MS);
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
  if (data.tab !== tab) setTriggerValue("tab", tab);
  if (data.key !== before?.key) connect();
  else if (data.revision !== before.revision) {
    session.stopped = false; // Stop was meant for the work on another file
    session.refresh();
  }
}
