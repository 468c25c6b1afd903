// Runs the boards' Python under Pyodide, off the page's thread. Only the latest question matters.

import createPyodideModule from "./pyodide.asm.js";
import { loadPyodide } from "./pyodide.js";

const ROOT = "/lrcore";
const CHECK_MS = 30;
const PROGRESS_MS = 300;
const SIGINT = 2;
const turn = new MessageChannel();
let python, reply, latest, exports;

// All that the worker fetches is gzipped, whatever the server does. Only WebAssembly needs its type.
const fetchPacked = fetch;
globalThis.fetch = async (url) => {
  const { body } = await fetchPacked(`${url}.packed`);
  return new Response(body.pipeThrough(new DecompressionStream("gzip")), {
    headers: { "Content-Type": "application/wasm" },
  });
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
  const loading = loadPyodide({
    indexURL: new URL(".", import.meta.url).href,
    createPyodideModule,
  });
  let bundles;
  [python, ...bundles] = await Promise.all([loading, download("libraries"), download("lrcore")]);
  bundles.forEach(unpack);
  python.runPython(`import sys; sys.path.insert(0, "${ROOT}")`);
  const module = python.pyimport("pages.site.worker");
  module.start();
  reply = module.reply;
}

function every(interval) {
  let last = performance.now();
  return () => performance.now() > last + interval && (last = performance.now());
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
  const [signalDue, checkDue, progressDue] = [
    every(CHECK_MS),
    every(CHECK_MS / 2),
    every(PROGRESS_MS),
  ];
  const wanted = () => !ticket || !checkDue() || holds(ticket);
  const show = (progress) => id && progressDue() && postMessage(JSON.stringify({ id, progress }));
  latest = null;
  try {
    if (question.file && !question.file[1] && !exports) {
      unpack(await download("exports"));
      python.runPython("import importlib; importlib.invalidate_caches()");
      exports = true;
    }
    // Python polls this for signals. Shared memory, the usual way, would need special headers.
    python.setInterruptBuffer(
      ticket && {
        get 0() {
          return signalDue() ? SIGINT : 0;
        },
        set 0(_) {},
      },
    );
    const answer = reply(JSON.stringify(question), wanted, show);
    if (answer && id) postMessage(answer);
    else if (answer && JSON.parse(answer).waiting) take({ question, ticket }, true);
  } catch (error) {
    postMessage(JSON.stringify({ id, failed: true }));
    throw error;
  } finally {
    python.setInterruptBuffer(undefined);
  }
}

// Work begins on a later turn, so that messages which are already waiting come first.
function take(message, ifIdle) {
  if (!ifIdle || !latest) latest = message;
  turn.port2.postMessage(null);
}

onmessage = ({ data }) => take(data);
start().then(
  () => {
    turn.port1.onmessage = work;
    postMessage("running");
  },
  (error) => {
    postMessage("failed");
    throw error;
  },
);
