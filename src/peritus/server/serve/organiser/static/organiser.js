// The organiser's page: copying links, ticking names, and keeping the progress up to date.

const EVERY = 2000;
let lastTicked;

async function copy(button, text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // Without TLS, a browser lends its clipboard only to pages from its own computer.
    return prompt("Copy this:", text);
  }
  const label = (button.label ??= button.textContent);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = label), 1500);
}

function tick(boxes, checked) {
  for (const box of boxes) box.checked = checked;
}

document.addEventListener("click", (event) => {
  const control = event.target.closest("button, input[type=checkbox]");
  if (!control) return;
  const { ask, link, copyAll, tick: which } = control.dataset;
  const boxes = [...(control.closest("fieldset")?.querySelectorAll("input[type=checkbox]") ?? [])];
  if (ask && !confirm(ask)) event.preventDefault();
  if (link) copy(control, link);
  if (copyAll !== undefined) {
    const lines = [...document.querySelectorAll("[data-link]")].map(({ dataset }) => `${dataset.whose}\t${dataset.link}`);
    copy(control, lines.join("\n"));
  }
  if (which) tick(boxes, which === "all");
  if (control.type === "checkbox") {
    const ends = [boxes.indexOf(lastTicked), boxes.indexOf(control)].sort((a, b) => a - b);
    if (event.shiftKey && ends[0] >= 0) tick(boxes.slice(ends[0], ends[1] + 1), control.checked);
    lastTicked = control;
  }
});

// Only what differs is replaced, so that the focus and a click under way are not lost.
function update(shown, was, now) {
  if (was.isEqualNode(now)) return;
  const alike = was.cloneNode().isEqualNode(now.cloneNode()) && was.childNodes.length === now.childNodes.length;
  if (!alike) return shown.replaceWith(now.cloneNode(true));
  [...shown.childNodes].forEach((child, at) => update(child, was.childNodes[at], now.childNodes[at]));
}

const stateOf = (page) => page.querySelector("[data-state]")?.dataset.state;

async function follow(notice) {
  for (let last = document.cloneNode(true), took = 0; ; ) {
    // A page of very many links is asked for less often, since examiners share the server.
    await new Promise((resolve) => setTimeout(resolve, Math.min(Math.max(EVERY, 20 * took), 5 * EVERY)));
    if (document.hidden) continue;
    const asked = performance.now();
    const text = await fetch(`${notice.dataset.follow}?following`).then((reply) => reply.ok && reply.text()).catch(() => false);
    took = performance.now() - asked;
    notice.hidden = Boolean(text);
    if (!text) continue;
    const page = new DOMParser().parseFromString(text, "text/html");
    if (stateOf(page) !== stateOf(document)) return location.replace(notice.dataset.follow);
    for (const now of page.querySelectorAll("[data-live]")) {
      const [shown, was] = [document, last].map((each) => each.getElementById(now.id));
      if (shown && was) update(shown, was, now);
    }
    last = page;
  }
}

const notice = document.querySelector("[data-follow]");
if (notice) follow(notice);
