// Runs the boards' Python under Pyodide, off the page's thread. Only the latest question matters.

import createPyodideModule from "./pyodide.asm.js";
import { loadPyodide } from "./pyodide.js";

const ROOT = "/lrcore";
const CHECK_EVERY_MS = 25;
const QUIET_MS = 300; // of work, before its progress shows
const turn = new MessageChannel();
let python, reply, latest, exports;

// All that the worker fetches is gzipped, whatever the server does. Only WebAssembly needs its type.
const fetchPacked = fetch;
globalThis.fetch = async (url) => {
  const { body } = await fetchPacked(`${url}.packed`);
  return new Response(body.pipeThrough(new DecompressionStream("gzip")), { headers: { "Content-Type": "application/wasm" } });
};
const download = async (name) => new Uint8Array(await (await fetch(name)).arrayBuffer());

function unpack(bytes) {
  let at = bytes.indexOf(10) + 1;
  for (const [name, size] of JSON.parse(new TextDecoder().decode(bytes.subarray(0, at)))) {
    python.FS.mkdirTree(`${ROOT}/${name}`.replace(/\/[^/]*$/, ""));
    python.FS.writeFile(`${ROOT}/${name}`, bytes.subarray(at, (at += size)), { canOwn: true });
  }
}

async function start() {
  const loading = loadPyodide({ indexURL: new URL(".", import.meta.url).href, createPyodideModule });
  let bundles;
  [python, ...bundles] = await Promise.all([loading, download("libraries"), download("lrcore")]);
  bundles.forEach(unpack);
  python.runPython(`import sys; sys.path.insert(0, "${ROOT}")`);
  const module = python.pyimport("pages.site.worker");
  module.start();
  reply = module.reply;
}

function holds(ticket) {
  try {
    const request = new XMLHttpRequest();
    request.open("GET", ticket, false);
    request.send();
    return true;
  } catch {
    return false;
  }
}

async function work() {
  if (!latest) return;
  const { question, ticket } = latest;
  const { id } = question;
  const begun = performance.now();
  let due = begun + CHECK_EVERY_MS;
  latest = null;
  function wanted(progress) {
    if (!ticket || performance.now() < due) return true;
    due = performance.now() + CHECK_EVERY_MS;
    if (id && due > begun + QUIET_MS) postMessage(JSON.stringify({ id, progress }));
    return holds(ticket);
  }
  try {
    if (question.file && !question.file[1] && !exports) {
      unpack(await download("exports"));
      python.runPython("import importlib; importlib.invalidate_caches()");
      exports = true;
    }
    const answer = reply(JSON.stringify(question), wanted);
    if (answer && id) postMessage(answer);
    else if (answer && JSON.parse(answer).waiting) take({ question, ticket }, true);
  } catch (error) {
    postMessage(JSON.stringify({ id, failed: true }));
    throw error;
  }
}

// Work begins on a later turn, so that messages which are already waiting come first.
function take(message, ifIdle) {
  if (!ifIdle || !latest) latest = message;
  turn.port2.postMessage(null);
}

onmessage = ({ data }) => take(data);
start().then(() => {
  turn.port1.onmessage = work;
  postMessage("running");
}, (error) => {
  postMessage("failed");
  throw error;
});
