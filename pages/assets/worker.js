// Runs the boards' Python under Pyodide, off the page's thread. Only the latest question matters.

import { download } from "./packed.js";

const ROOT = "/lrcore";
const CHECK_MS = 30;
const PROGRESS_MS = 300;
const SIGINT = 2;
const NEWLINE = 10;
const turn = new MessageChannel();
let folders; // the addresses of the site's `python` and `course`
let python;
let reply; // of site/worker.py
let latest; // the message that is still to be worked on
let canExport = false;

async function importPacked(name) {
  const code = new Blob([await download(folders.python + name)], { type: "text/javascript" });
  return import(URL.createObjectURL(code));
}

async function loadPython() {
  // Pyodide would ask for these only once its scripts are here, and wait for ever if one failed.
  const names = ["pyodide.asm.wasm", "compiled.zip", "pyodide-lock.json"];
  const files = new Map(names.map((name) => [name, download(folders.python + name)]));
  globalThis.fetch = async (url) =>
    new Response(await files.get(`${url}`.slice(folders.python.length)), {
      headers: { "Content-Type": "application/wasm" }, // nothing else needs its type
    });
  const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all([
    importPacked("pyodide.mjs"),
    importPacked("pyodide.asm.mjs"),
    ...files.values(),
  ]);
  const stdLibURL = `${folders.python}compiled.zip`;
  return loadPyodide({ indexURL: folders.python, stdLibURL, createPyodideModule });
}

// Undoes `bundle` of site/runtime.py.
function unpack(bundle) {
  const bytes = new Uint8Array(bundle);
  let start = bytes.indexOf(NEWLINE) + 1;
  const sizes = JSON.parse(new TextDecoder().decode(bytes.subarray(0, start)));
  for (const [name, size] of sizes) {
    const path = `${ROOT}/${name}`;
    python.FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    python.FS.writeFile(path, bytes.subarray(start, start + size), { canOwn: true });
    start += size;
  }
}

async function start() {
  const [loaded, ...bundles] = await Promise.all([
    loadPython(),
    download(`${folders.python}libraries`),
    download(`${folders.course}lrcore`),
  ]);
  python = loaded;
  bundles.forEach(unpack);
  python.runPython(`import sys; sys.path.insert(0, "${ROOT}")`);
  const module = python.pyimport("pages.site.worker");
  module.start();
  reply = module.reply;
  turn.port1.onmessage = work;
  postMessage("running");
}

// The libraries that only a download button needs.
async function loadExports() {
  unpack(await download(`${folders.python}exports`));
  python.runPython("import importlib; importlib.invalidate_caches()");
  canExport = true;
}

// A function that is true at most once in each interval.
function every(interval) {
  let last = performance.now();
  return () => {
    if (performance.now() < last + interval) return false;
    last = performance.now();
    return true;
  };
}

function isValid(ticket) {
  try {
    const request = new XMLHttpRequest();
    request.open("GET", ticket, false);
    request.send();
    return true;
  } catch {
    return false;
  }
}

// Python polls this for signals. Shared memory, the usual way, would need special headers.
function signals() {
  const isDue = every(CHECK_MS);
  return {
    get 0() {
      return isDue() ? SIGINT : 0;
    },
    set 0(_) {},
  };
}

// A question with no id is worked out unseen, to fill the cache.
async function work() {
  if (!latest) return;
  const { question, ticket } = latest;
  const { id, file } = question;
  latest = null;
  const checkIsDue = every(CHECK_MS / 2);
  const progressIsDue = every(PROGRESS_MS);
  const isWanted = () => !ticket || !checkIsDue() || isValid(ticket);
  const show = (progress) => id && progressIsDue() && postMessage(JSON.stringify({ id, progress }));
  try {
    const isDownload = file && !file[1]; // a chart's export names a format
    if (isDownload && !canExport) await loadExports();
    python.setInterruptBuffer(ticket ? signals() : undefined);
    const answer = reply(JSON.stringify(question), isWanted, show);
    if (!answer) return;
    if (id) postMessage(answer);
    else if (JSON.parse(answer).waiting) take(latest ?? { question, ticket });
  } catch (error) {
    postMessage(JSON.stringify({ id, failed: true }));
    throw error;
  } finally {
    python.setInterruptBuffer(undefined);
  }
}

// Work begins on a later turn, so that messages which are already waiting come first.
function take(message) {
  latest = message;
  turn.port2.postMessage(null);
}

// The first message says where the files are. An error that is reported reaches the page.
self.onmessage = ({ data }) => {
  folders = data;
  self.onmessage = ({ data }) => take(data);
  start().catch(reportError);
};
