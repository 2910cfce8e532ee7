// Saves each form of the editor as it is changed, and shows the page that comes back.
import { NO_ANSWER, ask, complain, find } from "./frame.js";
import { patch } from "./making-patch.js";

const TYPING_MILLISECONDS = 600;
export const editor = find("#editor");

// For each form that holds more than is saved, a count of its changes.
const unsaved = new Map();
const timers = new Map();
let queue = Promise.resolve();
let waiting = 0;
let typedIn = null;

// A refusal is thrown with what the server said of it: its `field`, or a question's `choices`.
export async function request(path, query, options) {
  const reply = await fetch(`${editor.dataset.edit}${path}?${new URLSearchParams(query)}`, options).catch((error) => {
    throw Object.assign(new Error(NO_ANSWER), { lost: true, cause: error });
  });
  if (reply.ok) return reply;
  const said = reply.headers.get("content-type")?.includes("json") ? await reply.json() : { text: await reply.text() };
  const text = reply.status === 404 ? "This test is no longer here." : said.text;
  throw Object.assign(new Error(text), said, { lost: reply.status !== 422 });
}

// Changes go one at a time, each to the version that the last one made.
export function inTurn(step) {
  waiting += 1;
  const done = queue.then(step).finally(() => (waiting -= 1));
  queue = done.catch(() => {});
  return done;
}

// A form with no action of its own waits for its button.
const isUnsaved = (field) => field.type !== "hidden" && (field === typedIn || unsaved.has(field.form) || !field.form?.dataset.action);

export async function post(path, body, query = {}, settle = () => {}) {
  const reply = await request(path, { ...query, version: editor.dataset.version }, { method: "POST", body });
  const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
  settle();
  patch(editor, fresh.querySelector("#editor"), isUnsaved);
  document.title = fresh.title;
  for (const form of unsaved.keys()) if (!form.isConnected) unsaved.delete(form);
  showChoices();
  editor.dispatchEvent(new Event("patched"));
}

export function say(text, bad = false) {
  find("#saved").textContent = text;
  find("#saved").classList.toggle("error", bad);
}

// The form is read when its turn comes. Gives whether the change was saved.
export function send(form, values) {
  return inTurn(async () => {
    if (form && !form.isConnected) return false;
    const body = new URLSearchParams(form ? new FormData(form) : "");
    for (const [name, value] of Object.entries(values)) body.set(name, value);
    const changes = unsaved.get(form);
    const problem = form?.querySelector(".error");
    try {
      await post(editor.dataset.step, body, {}, () => unsaved.get(form) === changes && unsaved.delete(form));
    } catch (error) {
      for (const field of form?.elements ?? []) field.setAttribute("aria-invalid", field.name === error.field);
      if (problem) Object.assign(problem, { textContent: error.message, hidden: error.lost });
      say(problem && !error.lost ? "Not saved." : `Not saved. ${error.message}`, true);
      problem?.scrollIntoView({ block: "nearest" });
      return false;
    }
    if (problem) problem.hidden = true;
    const earlier = find("form[data-action] .error:not([hidden])");
    if (earlier) say(`Not all is saved. ${earlier.textContent}`, true);
    else say(unsaved.size ? "Saving…" : "Saved.");
    return true;
  });
}

function save(form) {
  clearTimeout(timers.get(form));
  timers.delete(form);
  return send(form, { action: form.dataset.action });
}

export function changed(form, delay = 0) {
  unsaved.set(form, (unsaved.get(form) ?? 0) + 1);
  say("Saving…");
  clearTimeout(timers.get(form));
  if (delay) timers.set(form, setTimeout(() => save(form), delay));
  else save(form);
}

const saveNow = () => [...timers.keys()].forEach(save);

function showChoices() {
  for (const asked of document.querySelectorAll(".asked:has(select)")) {
    asked.querySelector(".listed").hidden = asked.querySelector("select").value !== "choices";
  }
}

addEventListener("input", ({ target }) => {
  if (!target.form?.dataset.action) return;
  const isText = !target.matches("select, [type=radio], [type=checkbox]");
  typedIn = isText ? target : null;
  showChoices();
  changed(target.form, isText ? TYPING_MILLISECONDS : 0);
});

addEventListener("focusout", () => {
  typedIn = null;
  saveNow();
});

async function press(button) {
  const { action, confirm: question } = button.dataset;
  if (question && !confirm(question)) return;
  typedIn = null;
  const form = button.form ?? (action === "scale" ? find("#own") : null);
  const saved = await send(form, { action, ...(button.name && { [button.name]: button.value }) });
  if (saved && form && !form.dataset.action) form.reset();
  editor.dispatchEvent(new CustomEvent("pressed", { detail: { action, saved } }));
}

addEventListener("click", async (event) => {
  const button = event.target.closest("button[data-action]");
  // The second click of a double click would land on whatever has taken the first one's place.
  if (button && event.detail < 2) return press(button);
  const link = event.target.closest("a[href]:not([target])");
  if (!link || !(waiting || timers.size) || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  saveNow();
  await queue;
  location.assign(link.href);
});

addEventListener("submit", (event) => {
  if (event.target.method === "post") return;
  event.preventDefault();
  saveNow();
});

addEventListener("beforeunload", (event) => {
  saveNow();
  if (unsaved.size || waiting) event.preventDefault();
});

// Something may have been entered while this script was on its way.
for (const form of document.querySelectorAll("form[data-action]")) {
  const differs = (field) => (field.matches("[type=radio], [type=checkbox]") ? field.checked !== field.defaultChecked : field.value !== field.defaultValue);
  if ([...form.querySelectorAll("input, textarea")].some(differs)) changed(form);
}

const linked = document.getElementById(location.hash.slice(1));
linked?.closest("details")?.setAttribute("open", "");
linked?.focus();

if (find("#findings")) {
  ask(`${editor.dataset.edit}/findings`)
    .then(async (reply) => (find("#findings").innerHTML = await reply.text()))
    .catch((error) => complain(find("#findings"), error));
}
