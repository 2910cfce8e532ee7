// Sorting, searching and downloading work on the rows that grid.py wrote out, and not on those shown.
const MOST_FOUND = 1000;
const inOrder = new Intl.Collator("en", { numeric: true }).compare;
const folded = (text) => (text ?? "").normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();
const counted = (count) => count.toLocaleString("en");
const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
// As in spreadsheets.py: an apostrophe goes before anything that a spreadsheet would run.
const plain = (text) => quoted(/^\s*[=+\-@]/.test(text) && !/^[+-]?\d+(\.\d+)?$/.test(text) ? `'${text}` : text);

class Table {
  query = "";

  constructor(grid) {
    this.grid = grid;
    this.table = grid.querySelector("table");
    this.data = grid.querySelector("script");
    this.headings = [...this.table.tHead.rows[0].cells];
    this.shown = this.table.tBodies[0].rows.length;
    this.classes = [...this.table.tBodies[0].rows[0].cells].map((cell) => cell.className);
    const tools = element("div", { className: "tools" });
    if (!grid.matches(".short")) {
      this.box = searchBox("Search this table", (query) => this.search(query));
      tools.append(this.box);
    }
    tools.append(downloadButton(grid, "csv", () => this.csv()));
    grid.querySelector(".scroll").before(tools);
    if (this.data.dataset.total > 2) this.headings.forEach((heading) => this.offerSorting(heading));
  }

  get columns() {
    return (this.parsed ??= JSON.parse(this.data.textContent));
  }

  get order() {
    return this.sorted ?? [...this.columns[0].text.keys()];
  }

  offerSorting(heading) {
    // Chromium leaves a real button blank when it repeats the headings on later pages.
    const press = element("span", { tabIndex: 0, title: "Sort by this column" }, ...heading.childNodes);
    press.setAttribute("role", "button");
    press.onclick = () => this.sortBy(heading);
    press.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      this.sortBy(heading);
    };
    heading.append(press);
  }

  // Up, then down, then as it came. A cell's first number decides, and blanks stay last.
  sortBy(heading) {
    const way = { null: "ascending", ascending: "descending" }[heading.getAttribute("aria-sort")];
    for (const each of this.headings) each.removeAttribute("aria-sort");
    this.sorted = null;
    if (way) {
      const { text, values } = this.columns[heading.cellIndex];
      const number = (row) => values.find(([, part]) => part[row] !== null)?.[1][row] ?? null;
      const keys = text.map((words, row) => (values.length ? number(row) : words || null));
      const [compare, sign] = [values.length ? (a, b) => a - b : inOrder, way === "ascending" ? 1 : -1];
      const known = this.order.filter((row) => keys[row] !== null);
      known.sort((a, b) => sign * compare(keys[a], keys[b]));
      this.sorted = known.concat(this.order.filter((row) => keys[row] === null));
      heading.setAttribute("aria-sort", way);
    }
    this.show();
  }

  // The rows whose words hold the query. Whole cells come first, or E1 would be lost among E10 to E1999.
  matching(query) {
    this.words ??= this.columns.filter((each) => each.worded && !each.values.length).map(({ text }) => text.map(folded));
    const wanted = folded(query);
    const rows = this.order.filter((row) => this.words.some((text) => text[row].includes(wanted)));
    const whole = (row) => this.words.some((text) => text[row] === wanted);
    return rows.filter(whole).concat(rows.filter((row) => !whole(row)));
  }

  search(query) {
    if (query === this.query) return;
    this.query = query;
    if (this.box && this.box.value.trim() !== query) this.box.value = query;
    this.show();
  }

  show() {
    const rows = this.query ? this.matching(this.query) : this.order;
    const most = this.query ? MOST_FOUND : this.shown;
    const cell = (row, { text }, at) => element("td", { className: this.classes[at] }, text[row] ?? "–");
    const line = (row) => element("tr", {}, ...this.columns.map((column, at) => cell(row, column, at)));
    this.table.tBodies[0].replaceChildren(...rows.slice(0, most).map(line));
    this.table.parentNode.scrollTop = 0;
    const total = Number(this.data.dataset.total);
    const first = rows.length > most ? `These are the first ${counted(most)}` : "";
    this.grid.querySelector(".showing").textContent = this.query
      ? `“${this.query}” is in ${counted(rows.length)} of ${counted(this.order.length)} rows. ${first && `${first}.`}`
      : first && `${first} of ${counted(total)} rows.`;
  }

  // Every row, whatever is being searched for.
  csv() {
    const columns = this.columns.flatMap(({ heading, worded, text, values }) => [
      ...(worded ? [[heading, text.map((words) => words && plain(words))]] : []),
      ...values,
    ]);
    if (simulated) columns.push(["Data", this.columns[0].text.map(() => "simulated")]);
    const lines = this.order.map((row) => columns.map(([, cells]) => cells[row]).join());
    const text = [columns.map(([heading]) => plain(heading)).join(), ...lines, ""].join("\n");
    // Without a byte order mark, Excel garbles all but ASCII.
    return new Blob([/[^\0-\x7f]/.test(text) ? "\ufeff" : "", text], { type: "text/csv" });
  }
}

function searchBox(placeholder, search) {
  const box = element("input", { type: "search", placeholder, autocomplete: "off" });
  box.setAttribute("aria-label", placeholder);
  box.oninput = () => search(box.value.trim());
  return box;
}

const tables = [...document.querySelectorAll(".grid:has(> script)")].map((grid) => new Table(grid));

// One box searches every table of examiners or items, and lists those that have a match.
const naming = tables.filter(({ headings }) => headings.some((each) => /^(examiner|item)$/i.test(each.textContent)));
const found = element("ul", { className: "found" });

function reveal({ grid }) {
  for (let part = grid; part; part = part.parentElement) if (part.matches("details")) part.open = true;
  grid.scrollIntoView();
  grid.querySelector(".scroll").focus({ preventScroll: true });
}

function searchAll(query) {
  found.replaceChildren();
  for (const table of naming) {
    const count = query ? table.matching(query).length : 0;
    table.search(count ? query : "");
    if (!count) continue;
    const onclick = () => (table.search(query), reveal(table));
    found.append(element("li", {}, element("button", { type: "button", onclick }, `${titleOf(table.grid)} (${counted(count)})`)));
  }
  if (query && !found.children.length) found.append(element("li", {}, "No table names that."));
}

if (naming.length) {
  const box = searchBox("Find an examiner or item", searchAll);
  box.onkeydown = ({ key }) => key === "Enter" && found.querySelector("button")?.click();
  found.setAttribute("aria-live", "polite");
  (document.querySelector("nav") ?? document.querySelector("main")).prepend(element("div", { className: "finder" }, box, found));
}

// A table that goes on past the edge says so.
const overflow = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    const frame = target.closest(".scroll");
    frame.parentNode.classList.toggle("overflowing", frame.scrollWidth > frame.clientWidth + 1);
  }
});
for (const { table } of tables) {
  for (const part of [table, table.parentNode]) overflow.observe(part);
  table.parentNode.before(element("p", { className: "caption more" }, "Scroll sideways for more columns →"));
}
