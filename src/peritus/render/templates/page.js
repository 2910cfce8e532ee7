// For printing, open every table and move the long ones to an appendix. Afterwards put all back.
const appendix = document.getElementById("long-tables");
const undo = [];
addEventListener("beforeprint", () => {
  for (const table of document.querySelectorAll("details:not([open])")) {
    table.open = true;
    undo.push(() => (table.open = false));
  }
  for (const table of document.querySelectorAll("main > section:not(#long-tables) > .long")) {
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

{
{% include "controls.js" %}

{% include "tables.js" %}

{% include "figures.js" %}

}
