// Where the choices go. Their size rests on the words, the font and the window, so each layout is tried and measured.

// The share of the window that the images should keep.
const ENOUGH = 0.5;
// Folding costs a tap at each trial, so where no layout gives enough it must gain this much.
const WORTH_FOLDING = 1.2;
// The pixels that an image's tools need to stand in one row.
const ALL_TOOLS = 440;
// A row of choices that is taller than this, about four lines, reads better as a list.
const TALLEST_ROW = 76;

// In order of preference. `side` is the width in rem of a panel beside the images, and `lists` the number of
// columns for words that are not in one row.
const LAYOUTS = [
  { lists: 0 },
  ...[16, 19, 22, 25, 28, 31].map((side) => ({ side, lists: 1 })),
  ...[1, 2, 3].map((lists) => ({ lists })),
];
const FOLDED = [{ lists: 1, folded: true }, { side: 13, lists: 1, folded: true }];

const [test, evidence, questions] = ["test", "evidence", "questions"].map((id) => document.getElementById(id));
const all = (selector, parent = test) => [...parent.querySelectorAll(selector)];
const spills = (parent) => all(".choices label, .choices span", parent).some((box) => box.scrollWidth > box.clientWidth + 1);

function shape(group, columns) {
  const rows = Math.ceil(group.children.length / columns);
  group.style.setProperty("--columns", columns);
  group.style.setProperty("--rows", rows);
  group.classList.toggle("list", rows > 1);
  return rows;
}

// Numbers run along rows of equal length, which for a long scale are fives or tens.
function shapeNumbers(group) {
  const steps = group.children.length;
  group.classList.add("tight");
  const cell = group.firstElementChild.getBoundingClientRect().width;
  group.classList.remove("tight");
  const gap = parseFloat(getComputedStyle(group).columnGap);
  const most = Math.max(Math.floor((group.clientWidth + gap) / (cell + gap)), 1);
  const rows = Math.ceil(steps / most);
  return shape(group, rows > 3 && steps > 30 && most >= 5 ? most - (most % 5) : Math.ceil(steps / rows));
}

// Words run along one row, or down columns.
function shapeWords(group, { side, lists }) {
  const steps = group.children.length;
  if (!lists || (!side && steps <= 3)) {
    shape(group, steps);
    if (!lists || !spills(group)) return 1;
  }
  return shape(group, steps <= 3 ? 1 : lists);
}

// Gives the images' share of the window, or 0 if the layout does not show each choice whole.
function apply(layout) {
  const { side = 0, lists, folded = false } = layout;
  const { offsetWidth: width, offsetHeight: height } = test;
  if (side && width < height) return 0;
  test.classList.toggle("beside", side > 0);
  test.classList.toggle("folded", folded);
  questions.style.setProperty("--side", `${side}rem`);
  for (const viewer of all(".viewer")) viewer.classList.toggle("cramped", viewer.offsetWidth < ALL_TOOLS);
  const rows = [...all(".words").map((group) => shapeWords(group, layout)), ...all(".rating").map(shapeNumbers)];
  const cut = spills(test) || questions.scrollHeight > questions.clientHeight + 1;
  const oneRow = Math.max(...rows) <= 1 && all(".choices").every((group) => group.offsetHeight <= TALLEST_ROW);
  if ((!lists && !oneRow) || (cut && layout !== FOLDED[0])) return 0;
  return all(".window").reduce((area, box) => area + box.offsetWidth * box.offsetHeight, 0) / (width * height);
}

// The first layout that gives the images enough, or else the one that gives most.
function best(layouts) {
  let found = { share: -1 };
  for (const layout of layouts) {
    const share = apply(layout);
    if (share > found.share) found = { layout, share };
    if (share >= ENOUGH) break;
  }
  return found;
}

export function arrange() {
  test.classList.add("measuring");
  const open = best(LAYOUTS);
  const folded = open.share < ENOUGH && test.querySelector(".choices") && best(FOLDED);
  apply((folded && folded.share >= Math.min(ENOUGH, WORTH_FOLDING * open.share) ? folded : open).layout);
  questions.style.setProperty("--above", `${evidence.offsetHeight}px`);
  test.classList.remove("measuring");
}
