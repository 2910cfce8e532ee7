// Tells a browser that is too old. It is written in the JavaScript of 1999, so that such a browser can read it.
// Of all that the pages use, :has() came last to Safari (15.4), Chrome (105) and Firefox (121).
if (!(window.CSS && CSS.supports && CSS.supports("selector(:has(a))") && window.HTMLDialogElement)) {
  document.getElementById("old-browser").removeAttribute("hidden");
}
