// For printing, open every table and move the long ones to an appendix. Afterwards put all back.
const appendix = document.getElementById("appendix");
const undo = [];
addEventListener("beforeprint", () => {
  for (const table of document.querySelectorAll("details:not([open])")) {
    table.open = true;
    undo.push(() => (table.open = false));
  }
  for (const table of document.querySelectorAll("section:not(#appendix) > .long")) {
    const pointer = document.createElement("p");
    pointer.append(table.querySelector(".title").cloneNode(true), ": see the appendix.");
    table.replaceWith(pointer);
    appendix.append(table);
    appendix.hidden = false;
    undo.push(() => pointer.replaceWith(table));
  }
});
addEventListener("afterprint", () => {
  undo.splice(0).forEach((step) => step());
  appendix.hidden = true;
});

// Sort a long table by the column whose heading is pressed. Undefined values stay last.
const words = new Intl.Collator("en", { numeric: true });
const amount = (text) => parseFloat(text.replace("−", "-").replace(/[,<> ]/g, ""));
const sortKey = (text) => (text.startsWith("1 in ") ? 1 / amount(text.slice(5)) : amount(text));

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const order = heading.classList.contains("n") ? (a, b) => sortKey(a) - sortKey(b) : words.compare;
  const rows = [...body.rows].map((row) => [row.cells[heading.cellIndex].textContent, row]);
  rows.sort(([a], [b]) => (a === "–") - (b === "–") || sign * order(a, b) || 0);
  body.append(...rows.map(([, row]) => row));
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
}

for (const heading of document.querySelectorAll(".grid:not(.short) th")) {
  // Chromium leaves a real button blank when it repeats the headings on later pages.
  const button = Object.assign(document.createElement("span"), { role: "button", tabIndex: 0 });
  button.title = "Sort by this column";
  button.append(...heading.childNodes);
  button.addEventListener("click", () => sortBy(heading));
  button.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    sortBy(heading);
  });
  heading.append(button);
}
