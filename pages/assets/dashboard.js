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

function connect() {
  socket?.close();
  const mine = (socket = new WebSocket(new URL("lrcore-socket", BASE).href.replace("http", "ws")));
  mine.onopen = () => {
    mine.send(`${given.key} ${given.tab}`);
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

export function mount({ data, parentElement }) {
  const before = given;
  given = data;
  if (stage.root.parentNode !== parentElement) parentElement.append(stage.root);
  follow();
  if (data.key !== before?.key || data.tab !== before.tab) connect();
  else if (data.revision !== before.revision) session.refresh();
}
