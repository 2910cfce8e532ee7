// The server draws each form. This sends the form when it changes, and shows the page that comes back.
import { ask, complain, find, follow, onDrop, pause } from "./frame.js";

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

// Whatever is entered is kept at once, so that a reload or another tab has it.
let unsaved = false;
function save() {
  const form = find("form[data-path]");
  if (!unsaved || find("#cancel")) return Promise.resolve();
  unsaved = false;
  const body = new URLSearchParams(`${contents()}&action=save`);
  return ask(form.dataset.path, { method: "POST", body, keepalive: body.toString().length < 60000 });
}

function changed() {
  // The result that was offered is of something else now.
  find("#again")?.remove();
  if (!("inAddress" in find("form[data-path]").dataset)) {
    unsaved = true;
    queue = queue.then(save).catch((error) => complain(find("#status, #task"), error));
  } else history.replaceState(null, "", `?${new URLSearchParams([...contents()].filter(([, value]) => value))}`);
}

async function send(action = "", anyFiles = false) {
  // While a run is followed the form is locked, and only a file that is dropped can change it.
  if (find("#cancel")) return anyFiles && show(await (await ask(find("form[data-path]").dataset.path)).text());
  if (anyFiles) find("[name=files]")?.remove();
  unsaved = false;
  const sent = contents().toString();
  const body = new URLSearchParams(`${sent}&action=${encodeURIComponent(action)}`);
  const html = await (await ask(find("form[data-path]").dataset.path, { method: "POST", body })).text();
  while (pressed) await pause(20);
  // A button's work is done once. What was typed meanwhile is sent after it.
  if (contents().toString() !== sent && action !== "run" && !action.startsWith("analyse-")) {
    return send(/^(join |part |order$)/.test(action) ? action : "", true);
  }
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
  if (!find("form[data-path]") || !("opens" in event.target.dataset)) return;
  event.preventDefault();
  if (event.detail === "done") return location.assign(event.target.dataset.job);
  inTurn(async () => {
    show(await (await ask(find("form[data-path]").dataset.path)).text());
    // If the form was changed in another tab meanwhile, only the run's own page can say what became of it.
    if (find(".foot").dataset.of !== event.target.dataset.job) location.assign(event.target.dataset.job);
    goToError();
  });
});

// `then` is the action that says what the file is. Without one, the page asks if there is any doubt.
function upload(files, path, then) {
  if (!files.length) return;
  inTurn(async () => {
    const names = files.length > 1 ? `These ${files.length} files` : files[0].name;
    if (!path) throw new Error(`${names} ${files.length > 1 ? "were" : "was"} not opened. Drop files on the front page.`);
    const { megabytes } = find("[data-megabytes]").dataset;
    if (files.reduce((sum, file) => sum + file.size, 0) > megabytes * 1024 ** 2) {
      throw new Error(`${names} ${files.length > 1 ? "are" : "is"} over the limit of ${megabytes} MB. Save only the columns that are needed.`);
    }
    const body = new FormData();
    for (const file of files) {
      // A folder that is dropped looks like a file until it is read.
      await file.slice(0, 1).arrayBuffer().catch(() => Promise.reject(new Error(`${file.name} cannot be opened. If it is a folder, drop the files that are in it.`)));
      body.append("file", file);
    }
    const reply = await ask(path, { method: "POST", body });
    if (!find("form[data-path]")) return location.assign(await reply.text());
    // What was said of a file that has been replaced is not sent again.
    const part = path.split("/").pop();
    for (const field of document.querySelectorAll(`[name=${part}_sheet]`)) field.value = "";
    await send(then, true);
    if (find("#new")) goToError();
  }, "#file-error");
}

// A menu gives way to a box, for what it does not offer.
function letType(menu) {
  const box = document.createElement("input");
  for (const { name, value } of menu.attributes) box.setAttribute(name, value);
  box.value = menu.selectedOptions[0].dataset.typed;
  menu.replaceWith(box);
  box.focus();
}

function fill({ dataset, value }) {
  const field = document.getElementById(dataset.fills);
  if (field.options && ![...field.options].some((option) => option.value === value)) field.add(new Option(value, value));
  field.value = value;
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

// A second press must not answer the next question, which is about another file and has the same buttons.
function press(action) {
  const seen = find("[name=files]")?.value;
  inTurn(async () => seen === find("[name=files]")?.value && send(action));
}

function move(button) {
  const row = button.closest("li");
  // The neighbour moves, so that the button keeps the focus.
  if (button.dataset.move === "up") row.after(row.previousElementSibling ?? "");
  else row.before(row.nextElementSibling ?? "");
  const rows = [...row.parentNode.children];
  find("#announcer").textContent = `${row.querySelector("strong").textContent}: ${rows.indexOf(row) + 1} of ${rows.length}`;
  find("[name=editing]").value = "yes";
  changed();
}

addEventListener("input", ({ target }) => target.matches("form[data-path] :is(input:not([type=file]), textarea)") && changed());
addEventListener("beforeunload", () => void (unsaved && save().catch(() => {})));

addEventListener("change", ({ target }) => {
  if (target.dataset.upload) {
    upload([...target.files], target.dataset.upload, target.dataset.then);
    target.value = "";
    return;
  }
  if (!target.closest("form[data-path]")) return;
  if (target.selectedOptions?.[0]?.dataset.typed !== undefined) return letType(target);
  if (target.name === "meaning") find("[name=editing]").value = "yes";
  if (target.dataset.live === undefined) return changed();
  for (const name of target.dataset.live.split(" ")) {
    for (const field of document.getElementsByName(name)) field.value = "";
  }
  find("#again")?.remove();
  inTurn(send);
});

addEventListener("click", (event) => {
  const control = event.target.closest("form[data-path] :is(button, a[href^='#'])");
  if (control?.hash) {
    event.preventDefault();
    goTo(control);
  } else if (control?.dataset.move) move(control);
  else if (control?.dataset.fills) fill(control);
  else if (control?.dataset.action && event.detail < 2) press(control.dataset.action);
});

addEventListener("submit", (event) => event.target.dataset.path && event.preventDefault());
onDrop(({ files }) => upload([...files], find("[data-drop]")?.dataset.drop));
