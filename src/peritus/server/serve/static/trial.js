// The trials, one after another. The server says what comes next, and the page moves on only when it has.

import { announce, imagesOf, persist, post } from "./connection.js";
import { Viewer } from "./viewer.js";

const element = (id) => document.getElementById(id);
const viewers = [...document.querySelectorAll(".viewer")].map((section) => new Viewer(section));
const visit = crypto.getRandomValues(new Uint32Array(2)).join("-");
const forms = [...element("desk").children];
// Deadlines go by the calendar's clock, since the page's own stops while a tablet sleeps.
const clock = Date.now;
let unsaved = false;

function reveal(form) {
  for (const each of forms) each.hidden = each !== form;
}

function display(images, description) {
  viewers.forEach((viewer, side) => viewer.show(images[side] ?? null));
  element("description").textContent = description;
  element("description").hidden = !description;
}

function count(state) {
  element("count").textContent = `${state.practice ? "Practice" : "Trial"} ${state.number} of ${state.total}`;
  Object.assign(element("progress"), { max: state.total, value: state.number - 1 });
}

function pause(message) {
  element("message").textContent = message;
  reveal(element("pause"));
  element("pause").querySelector("button").focus();
  return new Promise((resolve) => {
    element("pause").onsubmit = (event) => {
      event.preventDefault();
      resolve();
    };
  });
}

function faultIn(form, value) {
  if (!form.querySelector(".estimate")) return value ? "" : "Choose an answer first.";
  const plain = /^(\d+[.,]?\d*|[.,]\d+)%?$/.test(value) && parseFloat(value.replace(",", ".")) <= 100;
  return plain ? "" : "Give a number from 0 to 100.";
}

// The examiner's answer, or null if the deadline comes first.
function ask(form, deadline) {
  const [fields, error] = [form.querySelector("fieldset"), form.querySelector(".error")];
  form.reset();
  form.dataset.typed = error.textContent = "";
  fields.disabled = false;
  reveal(form);
  (form.querySelector(".estimate") ?? form).focus({ preventScroll: true });
  return new Promise((resolve) => {
    const timer = deadline === null ? null : setInterval(tick, 100);
    function settle(value) {
      clearInterval(timer);
      fields.disabled = true;
      resolve(value);
    }
    function tick() {
      const left = Math.max(Math.ceil((deadline - clock()) / 1000), 0);
      element("clock").textContent = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
      element("clock").classList.toggle("soon", left <= 5);
      if (left === 0) settle(null);
    }
    if (timer) tick();
    form.oninput = () => (error.textContent = "");
    form.onsubmit = (event) => {
      event.preventDefault();
      const value = new FormData(form).get("value")?.trim() ?? "";
      error.textContent = faultIn(form, value);
      if (!error.textContent) settle(value);
    };
  });
}

async function save(state, value, milliseconds) {
  const answer = { position: state.position, question: state.question, value, milliseconds: Math.round(milliseconds) };
  unsaved = value !== null;
  const reply = await persist(() => post("answer", answer), "Your answer is not saved yet, so keep this page open.");
  unsaved = false;
  const repeated = reply.refused && value !== null;
  announce(repeated ? "That question was already settled in another window, and the first answer stands." : "");
  return reply;
}

// Start the trial's clock only once its images are here. Gives them with the server's state.
async function begin(state) {
  const start = () => post("show", { position: state.position, visit });
  const slow = setTimeout(() => (element("waiting").hidden = false), 300);
  const begun = await persist(async () => {
    const images = await imagesOf(state.position, state.images).catch(async (error) => {
      // They may be refused because the trial is over, which only the server can say.
      const now = await post("state", {});
      if (now.position === state.position && !isOver(now)) throw error;
      state = now;
    });
    return images ? [await start(), images] : [{ ...state, refused: true }, []];
  }, "Your answers so far are saved.");
  clearTimeout(slow);
  element("waiting").hidden = true;
  return begun;
}

const isOver = (state) => state.seconds_left !== null && state.seconds_left <= 0;

async function runTrial(before) {
  if (isOver(before)) return { ...(await save(before, null, 0)), timedOut: true };
  let [state, images] = await begin(before);
  if (state.refused || isOver(state)) return state;
  const { position, ahead } = state;
  const deadline = state.seconds_left === null ? null : clock() + 1000 * state.seconds_left;
  element("stage").hidden = images.length === 0;
  display(images, state.description);
  imagesOf(position + 1, ahead);
  for (let spent = 1000 * state.seconds_spent; state.position === position && !state.refused; spent = 0) {
    const since = performance.now();
    const value = await ask(element(state.question), deadline);
    if (value === null) display([], "");
    state = await save(state, value, spent + performance.now() - since);
    state.timedOut = value === null;
  }
  return state;
}

// What to stop and say between one trial and the next. After a timeout, the next clock waits too.
function between(before, after) {
  if (after.position === before.position) return [];
  return [
    after.timedOut && !after.refused && "Time ran out for that trial.",
    after.late && "That answer was given after the time limit. It is kept, and marked as late.",
    after.feedback,
  ].filter(Boolean);
}

async function run(state) {
  count(state);
  if (state.seconds_left !== null && !state.shown) await pause("The clock starts when the trial appears.");
  while (!state.over) {
    const before = state;
    state = await runTrial(before);
    element("clock").textContent = "";
    const news = between(before, state);
    if (news.length) await pause(news.join("\n"));
    display([], "");
    reveal(null);
    if (state.over) break;
    count(state);
    if (before.practice && !state.practice) await pause("The practice is over. From here on, your answers count.");
    if (element("rest")?.ariaPressed === "true" && !state.shown) {
      element("rest").ariaPressed = false;
      await pause("Paused. The next clock starts when you continue.");
    }
  }
  location.reload();
}

// Typing a choice's number picks it: 1 then 2 is 12, on a scale that has one.
function typeChoice(event) {
  const form = forms.find((each) => !each.hidden && each.querySelector("fieldset:enabled .choices"));
  if (!form || element("instructions").open || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Enter" && !event.target.closest("button")) {
    event.preventDefault();
    form.requestSubmit();
  }
  if (!/^\d$/.test(event.key) || event.repeat) return;
  const recent = event.timeStamp - Number(form.dataset.typedAt) < 1000 ? form.dataset.typed : "";
  const choiceOf = (key) => form.querySelector(`[data-key="${key}"]`);
  const typed = choiceOf(recent + event.key) ? recent + event.key : event.key;
  Object.assign(form.dataset, { typed, typedAt: event.timeStamp });
  choiceOf(typed)?.click();
  choiceOf(typed)?.focus();
}

addEventListener("keydown", (event) => {
  // Enter held down must not run through the messages between trials.
  if (event.key === "Enter" && event.repeat) event.preventDefault();
  else typeChoice(event);
});
// The second half of a double click on Next must not dismiss what comes after it.
element("pause").addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
element("rest")?.addEventListener("click", ({ target }) => (target.ariaPressed = target.ariaPressed !== "true"));
element("help").onclick = () => element("instructions").showModal();
run(JSON.parse(element("test").dataset.state));
