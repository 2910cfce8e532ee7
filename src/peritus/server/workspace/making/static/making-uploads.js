// Sends dropped images two at a time, and then any table, asking what that leaves open.
import { element, find, onDrop } from "./frame.js";
import { inTurn, post, request, say } from "./making.js";

const AT_ONCE = 2;
const LOOK_MILLISECONDS = 2000;
const TABLE = /\.(csv|tsv|xlsx|xlsm|xls|ods)$/i;
const CLUTTER = /(^|\/)(\.[^/]*|~\$[^/]*|thumbs\.db|desktop\.ini|__MACOSX)(\/|$)/i;

let batch = null;
// A table that is waiting for an answer, or for images that it names.
let table = null;

const counted = (n, noun) => `${n.toLocaleString("en-GB")} ${noun}${n === 1 ? "" : "s"}`;

const button = (text, onclick) => element("button", { type: "button", className: "small", onclick }, text);

function refuse(upload, text, clash = false) {
  const line = element("li", { className: "row" }, element("span", { className: "error" }, text));
  line.dataset.name = upload.name;
  const again = (way) => () => {
    line.remove();
    take([{ ...upload, clash: way }]);
  };
  if (clash) line.append(button("Keep both", again("keep")), button("Replace it", again("replace")));
  find("#rejects").append(line);
}

const look = () => inTurn(() => post("", new URLSearchParams({ action: "look" }))).catch((error) => say(error.message, true));

function showProgress() {
  find("#uploading").hidden = false;
  find("#uploaded").textContent = `${batch.done} of ${counted(batch.total, "file")}`;
  Object.assign(find("#uploading progress"), { max: batch.total, value: batch.done });
}

async function sendImage(upload) {
  const { name, file, clash = "" } = upload;
  const { megabytes } = find("#dropping").dataset;
  if (file.size > megabytes * 1024 ** 2) return refuse(upload, `${name} is over the limit of ${megabytes} MB. Crop or compress it.`);
  try {
    // A file that has gone would otherwise look like a lost connection.
    await file.slice(0, 1).arrayBuffer();
    const reply = await request("/image", { name, clash }, { method: "PUT", body: file });
    batch[(await reply.json()).new ? "added" : "known"] += 1;
  } catch (error) {
    refuse(upload, error.message.includes(name) ? error.message : `${name}: ${error.message}`, error.clash);
    if (error.lost) batch.stopped = true;
  }
}

async function work() {
  while (batch.waiting.length && !batch.stopped) {
    await sendImage(batch.waiting.shift());
    batch.done += 1;
    showProgress();
    if (Date.now() - batch.looked > LOOK_MILLISECONDS) {
      batch.looked = Date.now();
      look();
    }
  }
}

async function take(uploads) {
  uploads = uploads.filter(({ name }) => !CLUTTER.test(name));
  const names = new Set(uploads.map(({ name }) => name));
  for (const line of [...find("#rejects").children]) if (names.has(line.dataset.name)) line.remove();
  const [first, ...others] = uploads.filter(({ name }) => TABLE.test(name));
  for (const other of others) refuse(other, `${other.name} was not read. Drop one table at a time.`);
  if (first) table = { file: first.file, answers: {} };
  const images = uploads.filter(({ name }) => !TABLE.test(name));
  const isRunning = Boolean(batch);
  batch ??= { waiting: [], total: 0, done: 0, added: 0, known: 0, looked: Date.now() };
  batch.waiting.push(...images);
  batch.total += images.length;
  find("#outcome").hidden = true;
  if (batch.total) showProgress();
  if (isRunning) return;
  while (batch.waiting.length && !batch.stopped) await Promise.all(Array.from({ length: AT_ONCE }, work));
  const { total, added, known, waiting } = batch;
  batch = null;
  if (total) await look();
  find("#uploading").hidden = !batch;
  const said = [`${counted(added, "image")} added.`];
  if (known) said.push(`${known} ${known === 1 ? "was" : "were"} here already.`);
  if (waiting.length) said.push(`${counted(waiting.length, "file")} not sent. Drop them all again to carry on.`);
  Object.assign(find("#outcome"), { textContent: said.join(" "), hidden: Boolean(first) && !total });
  if (table && !waiting.length) sendTable(table);
}

function dropTable() {
  table = null;
  find("#question").hidden = true;
}

async function sendTable(sent) {
  const box = find("#question");
  box.hidden = true;
  try {
    await inTurn(() => post("/table", sent.file, { ...sent.answers, name: sent.file.name }));
    say("Saved.");
    return dropTable();
  } catch (error) {
    const answer = (value) => (event) => event.detail < 2 && sendTable((table = { ...sent, answers: { ...sent.answers, [error.name]: value } }));
    const choices = (error.choices ?? []).map(([value, text]) => button(text, answer(value)));
    if (!error.choices) table = null;
    box.replaceChildren(
      element("p", {}, element("strong", {}, `${sent.file.name} is not taken in yet. `), error.message),
      element("ul", {}, ...(error.details ?? []).map((text) => element("li", {}, text))),
      element("div", { className: "row" }, ...choices, button("Cancel", dropTable)),
    );
    box.hidden = false;
    box.focus();
  }
}

// A folder's entries come a hundred or so at a time.
async function filesIn(entry) {
  const name = entry.fullPath.replace(/^\//, "");
  if (CLUTTER.test(name)) return [];
  try {
    if (entry.isFile) return [{ name, file: await new Promise((...ends) => entry.file(...ends)) }];
    const reader = entry.createReader();
    const found = [];
    for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
      for (const each of some) found.push(...(await filesIn(each)));
    }
    return found;
  } catch {
    refuse({ name }, `${name} could not be read from the disk.`);
    return [];
  }
}

onDrop(async ({ items }) => {
  if (!find("#dropping")) return;
  const dropped = [...items].filter(({ kind }) => kind === "file").map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesIn(entry) : [{ name: file.name, file }];
  });
  take((await Promise.all(dropped)).flat());
});

addEventListener("change", ({ target }) => {
  if (target.type !== "file") return;
  take([...target.files].map((file) => ({ name: file.webkitRelativePath || file.name, file })));
  target.value = "";
});
addEventListener("click", ({ target }) => target.id === "stop" && batch && (batch.stopped = true));
addEventListener("beforeunload", (event) => batch && event.preventDefault());
