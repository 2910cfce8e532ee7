// Pairing images and giving truths, by pointer or keyboard.
import { find } from "./frame.js";
import { changed, editor, send } from "./making.js";
import "./making-uploads.js";

// What the next image that is clicked will go with: { image } as its left, or a row's { form, slot }.
let picked = null;
// The tile that Tab reaches. The arrow keys reach the rest.
let entry = null;

const tiles = () => [...document.querySelectorAll("#tiles .tile")];
const shownTiles = () => tiles().filter((tile) => !tile.hidden);
const rows = () => [...document.querySelectorAll(".item")];

function draw() {
  if (!find("#pool")) return;
  const wanted = find("#find").value.trim().toLowerCase();
  const all = tiles();
  const from = Math.max(all.indexOf(entry), 0);
  const hadFocus = entry === document.activeElement;
  for (const tile of all) {
    const { image } = tile.dataset;
    tile.hidden = (tile.matches(".used") && !find("#used").checked) || !image.toLowerCase().includes(wanted);
    tile.setAttribute("aria-pressed", image === picked?.image);
  }
  entry = [...all.slice(from), ...all.slice(0, from).reverse()].find((tile) => !tile.hidden);
  for (const tile of all) tile.tabIndex = tile === entry ? 0 : -1;
  if (hadFocus) (entry ?? find(".untold [name=truth]"))?.focus({ preventScroll: Boolean(entry) });
  for (const slot of document.querySelectorAll("[data-slot]")) {
    slot.setAttribute("aria-pressed", slot.form === picked?.form && slot.dataset.slot === picked.slot);
  }
  const prompt = find("#prompt");
  if (picked) prompt.textContent = picked.form ? "Click the image to put there." : "Now click the right image.";
  else prompt.textContent = entry ? prompt.dataset.usual : "";
  find("#unpick").hidden = !picked;
  find("#delete-image").hidden = !picked?.image || !find("#tiles [aria-pressed=true]:not(.used)");
}

function pick(what) {
  picked = what;
  draw();
}

async function add(values) {
  if (!(await send(null, values))) return;
  const list = find("#rows");
  list.scrollTop = list.scrollHeight;
}

function chosen(image) {
  const first = picked;
  const pairs = find("#pool").dataset.picks === "2";
  pick(pairs && !first ? { image } : null);
  if (first?.form) send(first.form, { action: "place", slot: first.slot, image });
  else if (!pairs) add({ action: "single", image });
  else if (first && first.image !== image) add({ action: "pair", left: first.image, right: image });
}

addEventListener("click", ({ target, detail }) => {
  const button = target.closest("button");
  if (!button || detail > 1) return;
  if (button.dataset.image) {
    entry = button;
    chosen(button.dataset.image);
  } else if (button.dataset.slot) {
    pick({ form: button.form, slot: button.dataset.slot });
    (entry ?? find("#used") ?? find("#files")).focus();
  } else if (button.id === "unpick") pick(null);
  else if (button.id === "delete-image" && confirm(button.dataset.confirm)) {
    send(null, { action: "delete-image", image: picked.image });
    pick(null);
  }
});

function moveAmongTiles(event) {
  const shown = shownTiles();
  const across = shown.filter((tile) => tile.offsetTop === shown[0].offsetTop).length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across, Home: -Infinity, End: Infinity }[event.key];
  if (!step) return;
  event.preventDefault();
  entry = shown[Math.min(Math.max(shown.indexOf(event.target) + step, 0), shown.length - 1)];
  entry.focus();
  draw();
}

function giveTruth(row, truth) {
  row.querySelector(`[value=${truth}]`).checked = true;
  changed(row);
  rows()[rows().indexOf(row) + 1]?.querySelector("[name=truth]").focus();
}

addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const row = target.closest(".item");
  const truth = { s: "same", d: "different" }[key.toLowerCase()];
  if (key === "Escape") pick(null);
  else if (target.dataset.image) moveAmongTiles(event);
  else if (truth && !event.repeat && row?.querySelector("[type=radio]:enabled") && target.type !== "text") giveTruth(row, truth);
  else if (key === "Enter" && row && target.type === "text") {
    rows()[rows().indexOf(row) + 1]?.querySelector(`[name=${target.name}]`).focus();
  }
});

addEventListener("input", ({ target }) => target.closest("#finding") && draw());
editor.addEventListener("patched", draw);
editor.addEventListener("pressed", ({ detail }) => {
  // The button that was pressed may have gone.
  if (detail.saved && document.activeElement === document.body) {
    (find(".untold [name=truth]") ?? entry ?? find(".item [name=truth]"))?.focus({ preventScroll: true });
  }
});
draw();
