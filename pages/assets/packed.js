// A site's larger files are gzipped, whatever its server does, and never change under their names.

const { fetch } = globalThis; // worker.js replaces it

async function unzipped(url, cache) {
  const got = await fetch(`${url}.packed`, { cache });
  if (!got.ok) throw new Error(`${got.url} gave ${got.status}`);
  return new Response(got.body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

// A copy in the browser's cache is used however old it is, unless it is broken.
export const download = (url) => unzipped(url, "force-cache").catch(() => unzipped(url, "reload"));
