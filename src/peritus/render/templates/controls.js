// The controls are made here, so that a page whose script cannot run shows none that would do nothing.
const simulated = Boolean(document.querySelector(".simulated"));

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const titleOf = (exhibit) => exhibit.querySelector(".title").textContent;
const button = (exhibit, words, onclick) => element("button", { type: "button", title: titleOf(exhibit), onclick }, words);

// `make` gives the file's contents, as a Blob.
function downloadButton(exhibit, ending, make) {
  return button(exhibit, `Download ${ending.toUpperCase()}`, async ({ detail }) => {
    if (detail > 1) return;
    const words = titleOf(exhibit).toLowerCase().replaceAll("′", " prime").match(/[\p{L}\p{N}]+/gu);
    const name = [...words.join("-")].slice(0, 60).join("") + (simulated ? "-simulated" : "");
    const link = element("a", { href: URL.createObjectURL(await make()), download: `${name}.${ending}` });
    // In a frame, some browsers take a download for a change of the frame's page, which the app forbids.
    (window.frameElement?.ownerDocument ?? document).adoptNode(link).click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  });
}
