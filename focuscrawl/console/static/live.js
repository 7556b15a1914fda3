// Conveniences only: every page and form works without this file.
"use strict";

const REFRESH_MS = 1500;
const POINTER_REST_MS = 1500;
const following = document.querySelector("#following input");
let pointerMovedAt = -Infinity;

// A region is left alone while someone is typing, selecting or aiming in it.
function isInUse(region) {
  const selection = getSelection();
  return (
    region.contains(document.activeElement) ||
    [...region.querySelectorAll("input, textarea")].some((field) => field.value !== field.defaultValue) ||
    (!selection.isCollapsed && selection.containsNode(region, true)) ||
    (region.matches(":hover") && performance.now() - pointerMovedAt < POINTER_REST_MS)
  );
}

async function refresh() {
  const reply = await fetch(document.body.dataset.follows, { headers: { "X-Live": "1" } });
  if (!reply.ok) throw new Error(reply.statusText);
  const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
  for (const region of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(region.id);
    if (next && next.innerHTML !== region.innerHTML && !isInUse(region)) region.replaceChildren(...next.childNodes);
  }
}

async function follow() {
  if (following.checked && !document.hidden) {
    const failed = await refresh().then(() => false, () => true);
    document.getElementById("offline").hidden = !failed;
  }
  setTimeout(follow, REFRESH_MS);
}

if (document.body.dataset.follows) {
  document.getElementById("following").hidden = false;
  addEventListener("pointermove", () => (pointerMovedAt = performance.now()));
  setTimeout(follow, REFRESH_MS);
}

// A crawl takes some seconds to start, and a second press would start another.
addEventListener("submit", ({ target, submitter }) => {
  if (!target.dataset.busy || !submitter) return;
  const words = submitter.textContent;
  const wasFollowing = following.checked;
  following.checked = false;
  Object.assign(submitter, { textContent: target.dataset.busy, disabled: true });
  const restore = () => {
    following.checked = wasFollowing;
    Object.assign(submitter, { textContent: words, disabled: false });
  };
  addEventListener("pageshow", restore, { once: true });
});

addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select")) return;
  document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`)?.click();
});
for (const hint of document.querySelectorAll("[data-needs-script]")) hint.hidden = false;
