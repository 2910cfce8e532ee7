// Brings a page up to date in place, so that focus, scrolling, thumbnails and half-typed text all stay.
// An element marked data-own belongs to the scripts. `isUnsaved(field)` says whose value must stay.
export function patch(old, fresh, isUnsaved) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.hasAttribute("data-own")) return;
  const isField = old.matches("input, textarea, select");
  const { value, checked } = isField && isUnsaved(old) ? old : fresh;
  if (!old.matches("details")) copyAttributes(old, fresh);
  patchChildren(old, fresh, isUnsaved);
  if (!isField || old.type === "file") return;
  if (old.value !== value) old.value = value;
  if (checked !== undefined) old.checked = checked;
}

function copyAttributes(old, fresh) {
  for (const { name } of [...old.attributes]) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
}

// A form's `id` property may be one of its fields, so the attribute is read.
const idOf = (node) => node.getAttribute?.("id");
const keyOf = (fresh) => fresh.getAttribute?.("data-was") ?? idOf(fresh);
const isOwn = (node) => Boolean(node.hasAttribute?.("data-own"));

function patchChildren(old, fresh, isUnsaved) {
  const wanted = new Set([...fresh.childNodes].map(keyOf));
  const named = new Map();
  const unnamed = [];
  for (const child of [...old.childNodes]) {
    if (!idOf(child)) unnamed.push(child);
    else if (wanted.has(idOf(child))) named.set(idOf(child), child);
    else child.remove();
  }
  const children = [...fresh.childNodes].map((child) => {
    const at = keyOf(child) ? -1 : unnamed.findIndex((each) => each.nodeName === child.nodeName && isOwn(each) === isOwn(child));
    const match = at < 0 ? named.get(keyOf(child)) : unnamed.splice(at, 1)[0];
    if (match) patch(match, child, isUnsaved);
    return match ?? child;
  });
  unnamed.forEach((child) => child.remove());
  // An element that is moved loses the focus, so the one that has it stays and the others move around it.
  const still = children.findIndex((child) => child.contains(document.activeElement));
  let next = null;
  for (let at = children.length - 1; at >= 0; at--) {
    const child = children[at];
    if (at !== still && (child.parentNode !== old || child.nextSibling !== next)) old.insertBefore(child, next);
    next = child;
  }
}
