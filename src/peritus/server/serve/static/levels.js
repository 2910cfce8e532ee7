// The brightness, contrast and inversion of one image. They change what is drawn, and never the image.

const KEY_STEP = 10;
// From -100 to 100, a slider goes from a quarter to four times.
const factor = (slider) => 2 ** (slider.valueAsNumber / 50);

export class Levels {
  constructor(section) {
    this.section = section;
    this.sliders = [...section.querySelectorAll("[type=range]")];
    this.inverted = false;
    const [brightness, contrast] = this.sliders;
    this.keys = {
      "Shift+ArrowUp": () => this.step(brightness, KEY_STEP), "Shift+ArrowDown": () => this.step(brightness, -KEY_STEP),
      "Shift+ArrowRight": () => this.step(contrast, KEY_STEP), "Shift+ArrowLeft": () => this.step(contrast, -KEY_STEP),
      "\\": () => this.invert(), End: () => this.reset(),
    };
    section.addEventListener("input", () => this.draw());
  }

  step(slider, change) {
    slider.valueAsNumber += change;
    this.draw();
  }

  invert() {
    this.inverted = !this.inverted;
    this.draw();
  }

  reset() {
    for (const slider of this.sliders) slider.value = 0;
    this.inverted = false;
    this.draw();
  }

  draw() {
    const find = (selector) => this.section.querySelector(selector);
    const [brightness, contrast] = this.sliders.map(factor);
    const moved = brightness !== 1 || contrast !== 1;
    const adjusted = moved || this.inverted;
    // Inverted first, so that brighter always means brighter on the screen.
    const filter = `invert(${Number(this.inverted)}) brightness(${brightness}) contrast(${contrast})`;
    find(".picture").style.filter = adjusted ? filter : "";
    this.section.classList.toggle("adjusted", adjusted);
    find(".changes").textContent = [this.inverted && "Inverted", moved && "Adjusted"].filter(Boolean).join(" · ");
    find("[data-tool=invert]").setAttribute("aria-pressed", this.inverted);
    const reset = find("[data-tool=reset]");
    if (!adjusted && reset === document.activeElement) find(".window").focus();
    reset.hidden = !adjusted;
    for (const { labels, valueAsNumber: level } of this.sliders) {
      labels[0].querySelector("b").textContent = level ? `${level > 0 ? "+" : "−"}${Math.abs(level)}` : "";
    }
  }
}
