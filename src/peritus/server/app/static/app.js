// The server draws each form. This sends the form when it changes, and shows the page that comes back.
import { ask, complain, follow, pause } from "./frame.js";

const find = (selector) => document.querySelector(selector);
const contents = () => new URLSearchParams(new FormData(find("form[data-path]")));

// Requests go one at a time, so that the page never ends on an older answer.
let queue = Promise.resolve();
function inTurn(step, place = "#status, #task") {
  queue = queue.then(async () => {
    document.body.classList.add("busy");
    await step().catch((error) => complain(find(place), error));
    document.body.classList.remove("busy");
  });
}

// A button that is replaced while it is held down is never clicked.
let pressed = false;
addEventListener("pointerdown", (event) => (pressed = Boolean(event.target.closest("button, a, summary, label"))));
for (const name of ["pointerup", "pointercancel", "blur"]) addEventListener(name, () => setTimeout(() => (pressed = false)));

async function send(action = "") {
  if (find("[data-job]")) return;
  const sent = contents().toString();
  const body = new URLSearchParams(`${sent}&action=${encodeURIComponent(action)}`);
  const html = await (await ask(find("form[data-path]").dataset.path, { method: "POST", body })).text();
  while (pressed) await pause(20);
  if (contents().toString() !== sent) return send(action);
  show(html);
  // Joining and parting are steps on the way, and keep the focus in the list.
  if (action && !/^(join|part) /.test(action)) goToError();
}

function show(html) {
  // A link in a message goes when the message does, and its field then takes the focus.
  const active = document.activeElement;
  const { id, selectionStart, selectionEnd } = active.closest(".fields .field")?.querySelector("[id]") ?? active;
  const open = [...document.querySelectorAll("details[open]")].map((details) => details.id);
  const top = scrollY;
  find("main").replaceWith(new DOMParser().parseFromString(html, "text/html").querySelector("main"));
  for (const details of document.querySelectorAll("details")) details.open ||= open.includes(details.id);
  scrollTo(0, top);
  const focused = find("#cancel") ?? document.getElementById(id === "cancel" ? "run" : id);
  focused?.focus({ preventScroll: true });
  if (selectionStart != null && focused?.selectionStart != null) focused.setSelectionRange(selectionStart, selectionEnd);
  history.replaceState(null, "", find("form[data-path]").dataset.path);
  document.querySelectorAll("[data-job]").forEach(follow);
}

function goTo(link) {
  const field = document.getElementById(link.hash.slice(1));
  field?.closest("details")?.setAttribute("open", "");
  field?.focus({ preventScroll: true });
  field?.scrollIntoView({ block: "center" });
}

function goToError() {
  if (find("#status > a.error")) goTo(find("#status > a.error"));
}

addEventListener("ended", (event) => {
  if (!find("form[data-path]")) return;
  event.preventDefault();
  if (event.detail === "done") return location.assign(event.target.dataset.job);
  inTurn(async () => {
    show(await (await ask(find("form[data-path]").dataset.path)).text());
    goToError();
  });
});

// `then` is the action that says what the file is. Without one, the page asks if there is any doubt.
function upload([file, ...others], path, then) {
  if (!file) return;
  inTurn(async () => {
    if (!path) throw new Error(`${file.name} was not opened. Go to “Analyse a file”, and drop it there.`);
    if (others.length) throw new Error("Drop one file at a time: the answers first, then any key file.");
    const { megabytes } = find("[data-megabytes]").dataset;
    if (file.size > megabytes * 1024 ** 2) {
      throw new Error(`${file.name} is over the limit of ${megabytes} MB. Save only the columns that are needed.`);
    }
    const reply = await ask(`${path}?${new URLSearchParams({ name: file.name })}`, { method: "POST", body: file });
    if (!find("form[data-path]")) return location.assign(await reply.text());
    // A run that was under way has been cancelled, and `follow` shows the page.
    await send(then);
    if (find("#new")) goToError();
  }, "#file-error");
}

function move(button) {
  const row = button.closest("li");
  // The neighbour moves, so that the button keeps the focus.
  if (button.dataset.move === "up") row.after(row.previousElementSibling ?? "");
  else row.before(row.nextElementSibling ?? "");
  const rows = [...row.parentNode.children];
  find("#announcer").textContent = `${row.querySelector("strong").textContent}: ${rows.indexOf(row) + 1} of ${rows.length}`;
  find("[name=editing]").value = "yes";
}

addEventListener("change", ({ target }) => {
  if (target.dataset.upload) {
    upload([...target.files], target.dataset.upload, target.dataset.then);
    target.value = "";
  }
  if (target.name === "meaning") find("[name=editing]").value = "yes";
  if (target.dataset.live === undefined) return;
  for (const name of target.dataset.live.split(" ")) {
    for (const field of document.getElementsByName(name)) field.value = "";
  }
  inTurn(send);
});

addEventListener("click", (event) => {
  const control = event.target.closest("form[data-path] :is(button, a[href^='#'])");
  if (control?.hash) {
    event.preventDefault();
    goTo(control);
  } else if (control?.dataset.move) move(control);
  else if (control?.dataset.action) inTurn(() => send(control.dataset.action));
});

addEventListener("submit", (event) => event.target.dataset.path && event.preventDefault());
for (const name of ["dragover", "dragleave", "drop"]) {
  addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", name === "dragover");
    if (name === "drop") upload([...event.dataTransfer.files], find("[data-drop]")?.dataset.drop);
  });
}
