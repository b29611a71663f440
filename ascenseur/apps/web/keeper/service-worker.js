// Keeps the score keeper for offline use. It answers from the cache at once,
// and fetches a fresh copy for the next visit.
const worker = /** @type {any} */ (self);
const CACHE = `ascenseur-keeper ${worker.registration.scope}`;
const FILES = ["index.html", "manifest.webmanifest", "icon-192.png", "icon-512.png"].map(
  (name) => new URL(name, worker.registration.scope).href,
);

/** @type {Record<string, string>} By file extension, a text that the app's real file holds. */
const MARKS = { html: 'import "keeper/main.js"', webmanifest: '"Ascenseur"', png: "PNG\r\n" };

/** @param {string} url */
async function refresh(url) {
  const answer = await fetch(url, { cache: "no-cache" });
  const content = await answer.blob();
  // A host may answer with a login page, or an error page, and still say 200.
  const mark = MARKS[String(url.split(".").pop())];
  if (!answer.ok || !(await content.text()).includes(mark))
    throw new Error(`${url} is not a file of the app`);
  // A copy, since some hosts redirect index.html and a page cannot be opened from a redirect.
  const copy = new Response(content, {
    headers: { "content-type": answer.headers.get("content-type") ?? "" },
  });
  await (await caches.open(CACHE)).put(url, copy.clone());
  return copy;
}

worker.addEventListener("install", (/** @type {any} */ event) => {
  event.waitUntil(Promise.all(FILES.map(refresh)).then(() => worker.skipWaiting()));
});

worker.addEventListener("activate", (/** @type {any} */ event) =>
  event.waitUntil(worker.clients.claim()),
);

worker.addEventListener("fetch", (/** @type {any} */ event) => {
  const url = event.request.url.replace(/[?#].*/, "").replace(/\/(index)?$/, "/index.html");
  if (!FILES.includes(url)) return;
  const fresh = refresh(url);
  event.waitUntil(fresh.catch(() => "offline, which is what the cache is for"));
  const kept = caches.match(url, { cacheName: CACHE });
  event.respondWith(kept.then((copy) => copy ?? fresh).catch(() => fetch(event.request)));
});
