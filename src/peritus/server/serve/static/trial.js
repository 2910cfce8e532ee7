// The trials, one after another. The server says what comes next, and the page moves on only when it has.

import { announce, imagesOf, persist, post } from "./connection.js";
import { Entry, isTyping } from "./entry.js";
import { arrange } from "./layout.js";
import { Viewer } from "./viewer.js";

// How long a message cannot be dismissed, so that a key or click meant for the question does not do it.
const [AFTER_ANSWER, AFTER_TIME_LIMIT] = [400, 2000];
const SLOW = 300;

const element = (id) => document.getElementById(id);
const viewers = [...document.querySelectorAll(".viewer")].map((section) => new Viewer(section));
const visit = crypto.getRandomValues(new Uint32Array(2)).join("-");
const forms = [...element("questions").children];
const carryOn = element("pause").querySelector("button");
const entries = new Map(forms.filter((form) => form.id !== "pause").map((form) => [form.id, new Entry(form)]));
// Deadlines go by the calendar's clock, since the page's own stops while a tablet sleeps.
const clock = Date.now;
let unsaved = false;
let viewer = viewers[0]; // The one that was last used.
let entry = null; // That of the question which is open.
let early = ""; // What was typed while none was.
let holdMessage = null;
let clicked = false; // Since the question or message appeared.

const isOn = (button, state = "aria-pressed") => button?.getAttribute(state) === "true";
const toggle = (button, state = "aria-pressed") => button.setAttribute(state, !isOn(button, state));

function reveal(form) {
  for (const each of forms) each.hidden = each !== form;
  clicked = false;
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

async function pause(message, milliseconds = 0) {
  let timer;
  holdMessage = () => {
    clearTimeout(timer);
    carryOn.disabled = true;
    timer = setTimeout(() => {
      carryOn.disabled = false;
      carryOn.focus();
    }, milliseconds);
  };
  element("message").textContent = message;
  reveal(element("pause"));
  holdMessage();
  await new Promise((resolve) => (element("pause").onsubmit = resolve));
  [holdMessage, early] = [null, ""];
}

// The examiner's answer, or null if the deadline comes first.
function ask(form, deadline) {
  const fields = form.querySelector("fieldset");
  fields.disabled = false;
  reveal(form);
  entry = entries.get(form.id);
  entry.open(early);
  early = "";
  return new Promise((resolve) => {
    const timer = deadline === null ? null : setInterval(tick, 100);
    function settle(value) {
      clearInterval(timer);
      // Keys that go to a disabled field raise no event.
      if (fields.contains(document.activeElement)) form.focus({ preventScroll: true });
      fields.disabled = true;
      entry = null;
      resolve(value);
    }
    function tick() {
      const left = Math.max(Math.ceil((deadline - clock()) / 1000), 0);
      element("clock").textContent = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
      element("clock").classList.toggle("soon", left <= 5);
      if (left === 0) settle(null);
    }
    if (timer) tick();
    form.onsubmit = () => {
      const value = entry?.confirm();
      if (value) settle(value);
    };
  });
}

async function save(state, value, milliseconds) {
  const answer = { position: state.position, question: state.question, value, milliseconds: Math.round(milliseconds), visit };
  unsaved = value !== null;
  // The clock stands still meanwhile, so a slow connection must not give a longer look.
  const timed = state.seconds_left !== null;
  const slow = setTimeout(() => element("stage").classList.toggle("covered", timed), SLOW);
  const advice = `Your answer is not saved yet, so keep this page open.${timed ? " The clock is stopped." : ""}`;
  const reply = await persist(() => post("answer", answer), advice);
  clearTimeout(slow);
  element("stage").classList.remove("covered");
  unsaved = false;
  const repeated = reply.refused && value !== null;
  announce(repeated ? "That question was already settled in another window, and the first answer stands." : "");
  return reply;
}

// Start the trial's clock only once its images are here. Gives them with the server's state.
async function begin(state) {
  const start = () => post("show", { position: state.position, visit });
  const slow = setTimeout(() => (element("waiting").hidden = false), SLOW);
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
  if (state.refused) return state;
  // No window has shown this trial, so the time that the reply took to come is not taken from it.
  if (!before.shown && !state.seconds_spent) state.seconds_left = state.seconds_kept;
  if (isOver(state)) return state;
  const { position, ahead } = state;
  let seconds = state.seconds_left;
  element("stage").hidden = images.length === 0;
  display(images, state.description);
  imagesOf(position + 1, ahead);
  for (let spent = 1000 * state.seconds_spent; state.position === position && !state.refused; spent = 0) {
    const [since, asked] = [performance.now(), clock()];
    const value = await ask(element(state.question), seconds === null ? null : asked + 1000 * seconds);
    if (value === null) display([], "");
    // Under a time limit, a tablet's sleep counts.
    const taken = Math.max(performance.now() - since, seconds === null ? 0 : clock() - asked);
    state = await save(state, value, spent + taken);
    seconds = state.seconds_kept;
    state.timedOut = value === null;
  }
  return state;
}

// What to stop and say between one trial and the next. After a timeout, the next clock waits too.
function between(before, after) {
  if (after.position === before.position) return [];
  return [
    after.timedOut && !after.refused && "Time ran out for that trial. Anything not confirmed by then is no answer.",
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
    if (news.length) await pause(news.join("\n"), state.timedOut || state.late ? AFTER_TIME_LIMIT : AFTER_ANSWER);
    display([], "");
    reveal(null);
    if (state.over) break;
    count(state);
    if (before.practice && !state.practice) {
      await pause("The practice is over. From here on, your answers count.", AFTER_ANSWER);
    }
    if (isOn(element("rest")) && !state.shown) {
      toggle(element("rest"));
      await pause("Paused. The next clock starts when you continue.", AFTER_ANSWER);
    }
  }
  location.reload();
}

function toggleLink() {
  if (!element("link")) return;
  toggle(element("link"));
  for (const each of viewers) each.linked = isOn(element("link")) ? viewers : [each];
}

// For both images at once, so that their windows stay the same size.
function toggleAdjusting() {
  element("stage").classList.toggle("adjusting");
  for (const button of document.querySelectorAll(".adjust")) toggle(button, "aria-expanded");
}

// Each key has one job: it works an image, or it edits the answer.
function press(event) {
  const { key, target } = event;
  // A browser's own arrows would step from one choice to the next.
  if (key.startsWith("Arrow") && target.type === "radio") event.preventDefault();
  // Some keyboards type these with AltGr or Option, which are reported as Alt.
  const shortcut = event.metaKey || (event.altKey ? !"[]{}\\|".includes(key) : event.ctrlKey);
  if (shortcut || element("instructions").open) return;
  if (target.type === "range" && /^(Arrow|Page|Home|End)/.test(key)) return;
  const movesCaret = target === entry?.box && ["ArrowLeft", "ArrowRight", "Home", "End"].includes(key);
  const signsZoom = target.closest(".viewer") && !("signed" in element("test").dataset);
  const action = !movesCaret && (signsZoom || !"+=-".includes(key)) && (key === "|" ? toggleLink : viewer.actionOf(event));
  // A key that is held down counts once, unless it does more of the same.
  const once = action ? "\\|".includes(key) : key === "Enter" || isTyping(event);
  if (event.repeat && once) event.preventDefault();
  else if (action) {
    event.preventDefault();
    action();
  } else if (entry) entry.press(event);
  else if (key === "Enter" && holdMessage && !target.closest("button")) carryOn.click();
  else if (isTyping(event)) {
    early += key;
    holdMessage?.();
  }
}

// A button that was clicked would keep the focus, and take the Enter that is meant for the answer.
function leaveButton({ target, detail }) {
  if (!detail || !target.closest(".tools button, .tools input, .bar button")) return;
  const image = target.closest(".viewer")?.querySelector(".window");
  (image ?? entry ?? carryOn).focus();
}

// The second half of a double click must not land on what comes after the first.
function ignoreSecondClick(event) {
  clicked ||= event.detail <= 1;
  if (clicked) return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("keydown", press);
// Before the button acts, so that the instructions give the focus back to the answer when they close.
addEventListener("click", leaveButton, { capture: true });
for (const each of viewers) each.section.addEventListener("focusin", () => (viewer = each));
element("questions").addEventListener("submit", (event) => event.preventDefault());
element("questions").addEventListener("click", ignoreSecondClick, { capture: true });
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
element("rest")?.addEventListener("click", ({ target }) => toggle(target));
element("link")?.addEventListener("click", toggleLink);
for (const button of document.querySelectorAll(".adjust")) button.addEventListener("click", toggleAdjusting);
element("help").onclick = () => element("instructions").showModal();
addEventListener("resize", arrange);
element("unstarted").remove();
arrange();
// browser.js has told a browser that is too old, and its clock must not start.
if (element("old-browser").hidden) run(JSON.parse(element("test").dataset.state));
