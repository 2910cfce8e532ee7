// A figure is downloaded as it is on the page. On a narrow screen it is whole, and can be enlarged.
const PIXELS_A_POINT = 300 / 72;
const NOTE_POINTS = 11;

// Away from its page, a figure must itself say so if its data are simulated.
function standalone(figure) {
  const svg = figure.querySelector("svg").cloneNode(true);
  const { width, height: drawn } = figure.querySelector("svg").viewBox.baseVal;
  const height = drawn + NOTE_POINTS * simulated;
  const set = (node, attributes) => Object.entries(attributes).reduce((it, pair) => (it.setAttribute(...pair), it), node);
  const part = (tag, attributes) => set(document.createElementNS(svg.namespaceURI, tag), attributes);
  set(svg, { viewBox: `0 0 ${width} ${height}`, width: `${width}pt`, height: `${height}pt` });
  svg.prepend(part("rect", { width, height, fill: "#fff" }));
  if (simulated) {
    const style = "font: 7.5px 'DejaVu Sans', sans-serif; fill: #5c6875; text-anchor: end";
    svg.appendChild(part("text", { x: width - 3, y: height - 3, style })).append("Simulated data");
  }
  return { text: new XMLSerializer().serializeToString(svg), width, height };
}

async function asPng({ text, width, height }) {
  const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
  await image.decode();
  const canvas = element("canvas", { width: width * PIXELS_A_POINT, height: height * PIXELS_A_POINT });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

for (const figure of document.querySelectorAll("figure:has(.drawing)")) {
  const enlarge = button(figure, "Enlarge", () => enlarge.setAttribute("aria-pressed", figure.classList.toggle("enlarged")));
  enlarge.className = "enlarge";
  enlarge.setAttribute("aria-pressed", false);
  const png = downloadButton(figure, "png", () => asPng(standalone(figure)));
  const svg = downloadButton(figure, "svg", () => new Blob([standalone(figure).text], { type: "image/svg+xml" }));
  figure.append(element("p", { className: "caption more" }, "Scroll sideways for the rest →"));
  figure.append(element("div", { className: "tools" }, enlarge, png, svg));
}
