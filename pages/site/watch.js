// Moves to a newer version of the site, and says why one does not start. This is copied into
// index.html, as a browser may hold that page when every file that it names has gone.

const OPENED = location.href;

// A reload loses nothing: the setting is in the address, and a visitor's work in storage.
async function moveToLatest(address = location.href) {
  const { dataset, classList } = document.documentElement;
  const got = await fetch(address, { cache: "reload" }).catch(() => null);
  const latest = (await got?.text())?.match(/data-version="([\w-]+)"/)?.[1];
  if (!latest || latest === dataset.version || classList.contains("lr-presenting")) return;
  history.replaceState(null, "", address);
  location.reload();
}

async function whyNotStarted(script) {
  if (location.protocol === "file:")
    return "This site needs a web server: it cannot be opened as a file.";
  const got = await fetch(script.src).catch(() => null);
  const type = got?.headers.get("Content-Type");
  if (got?.ok && !type?.includes("script"))
    return `The server sends .js files as ${type}. Browsers run them only as text/javascript.`;
  return "Some of this site's files did not load. Reload the page to try again.";
}

// Of a file that did not load, this hears only while the event is on its way down.
addEventListener(
  "error",
  async ({ target }) => {
    if (!(target instanceof HTMLScriptElement)) return;
    await moveToLatest();
    if (target.id === "start")
      document.querySelector("main").textContent = await whyNotStarted(target);
  },
  { capture: true },
);
addEventListener("lrcore-missing", () => moveToLatest());
addEventListener("visibilitychange", () => document.hidden || moveToLatest());
moveToLatest(OPENED);
