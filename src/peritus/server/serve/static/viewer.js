// One image in a window, with zoom, pan and rotation by mouse, touch, buttons and keys.

import { Levels } from "./levels.js";

const DEGREE = Math.PI / 180;
const MOST_ZOOM = 32;

const within = (value, least, most) => Math.min(Math.max(value, least), most);

export class Viewer {
  constructor(section) {
    this.section = section;
    this.window = section.querySelector(".window");
    this.readout = section.querySelector("output");
    this.levels = new Levels(section);
    this.image = null;
    this.pointers = new Map();
    // The viewers that zoom and move when this one does. Each rotates alone.
    this.linked = [this];

    const tools = {
      in: () => this.zoom(1.25),
      out: () => this.zoom(0.8),
      left: () => this.turn(1, -5 * DEGREE),
      right: () => this.turn(1, 5 * DEGREE),
      actual: () => {
        for (const each of this.linked) each.turn(1 / devicePixelRatio / each.scale, 0);
        this.keepNear();
      },
      fit: () => this.linked.forEach((each) => each.fit()),
      invert: () => this.levels.invert(),
      reset: () => this.levels.reset(),
    };
    this.keys = {
      PageUp: tools.in, PageDown: tools.out, "+": tools.in, "=": tools.in, "-": tools.out,
      "[": tools.left, "]": tools.right, Home: tools.fit,
      "{": () => this.turn(1, -DEGREE), "}": () => this.turn(1, DEGREE),
      ArrowLeft: () => this.pan(40, 0), ArrowRight: () => this.pan(-40, 0),
      ArrowUp: () => this.pan(0, 40), ArrowDown: () => this.pan(0, -40),
      ...this.levels.keys,
    };
    section.addEventListener("click", (event) => tools[event.target.closest("button")?.dataset.tool]?.());
    this.window.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    this.window.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      // A drag by finger does not move the focus.
      this.section.dispatchEvent(new Event("focusin"));
      this.window.setPointerCapture(event.pointerId);
      this.pointers.set(event.pointerId, this.point(event));
    });
    this.window.addEventListener("pointermove", (event) => this.drag(event));
    for (const name of ["pointerup", "pointercancel"]) {
      this.window.addEventListener(name, (event) => this.pointers.delete(event.pointerId));
    }
    new ResizeObserver(() => this.linked.every((each) => each.fitted) && this.fit()).observe(this.window);
  }

  // What a key does here, if it is one of the viewer's.
  actionOf({ key, shiftKey }) {
    return (shiftKey && this.keys[`Shift+${key}`]) || this.keys[key];
  }

  // Every image starts whole, upright and unadjusted.
  show(image) {
    this.image = image;
    this.window.querySelector(".picture").replaceChildren(...(image ? [image] : []));
    this.readout.value = "";
    this.levels.reset();
    this.fit();
  }

  get fitScale() {
    const { clientWidth, clientHeight } = this.window;
    return Math.min(clientWidth / this.image.naturalWidth, clientHeight / this.image.naturalHeight);
  }

  fit() {
    if (!this.image) return;
    Object.assign(this, { x: 0, y: 0, angle: 0, scale: this.fitScale });
    this.move(0, 0);
    this.fitted = true;
  }

  // As much of a zoom as this image has room for.
  allowed(factor) {
    if (!this.image) return factor;
    const [least, most] = [Math.min(this.fitScale / 2, 1 / devicePixelRatio), Math.max(MOST_ZOOM, this.fitScale)];
    return within(factor, Math.min(least / this.scale, 1), Math.max(most / this.scale, 1));
  }

  // Linked images stop together, so that they keep their relative size.
  zoom(wanted, pivot) {
    const factor = this.linked.reduce((rest, each) => each.allowed(rest), wanted);
    for (const each of this.linked) each.turn(factor, 0, pivot);
    this.keepNear();
  }

  pan(dx, dy) {
    for (const each of this.linked) each.move(dx, dy);
    this.keepNear();
  }

  // Linked images are drawn back together, and only when all have strayed, so that they stay lined up.
  keepNear() {
    const shown = this.linked.filter((each) => each.image);
    const back = (place, size) => shown
      .map((each) => {
        const reach = (Math.hypot(each.image.naturalWidth, each.image.naturalHeight) * each.scale) / 2 + each.window[size] / 4;
        return within(each[place], -reach, reach) - each[place];
      })
      .sort((a, b) => Math.abs(a) - Math.abs(b))[0];
    const [dx, dy] = [back("x", "clientWidth"), back("y", "clientHeight")];
    if (dx || dy) for (const each of shown) each.move(dx, dy);
  }

  // Scale by a factor and rotate by an angle, about a point measured from the middle of the window.
  turn(factor, angle, [px, py] = [0, 0]) {
    if (!this.image) return;
    const [cos, sin] = [factor * Math.cos(angle), factor * Math.sin(angle)];
    const [dx, dy] = [this.x - px, this.y - py];
    Object.assign(this, { scale: this.scale * factor, angle: this.angle + angle });
    this.move(px + cos * dx - sin * dy - this.x, py + sin * dx + cos * dy - this.y);
  }

  move(dx, dy) {
    if (!this.image) return;
    Object.assign(this, { x: this.x + dx, y: this.y + dy, fitted: false });
    const place = `translate(calc(${this.x}px - 50%), calc(${this.y}px - 50%))`;
    this.image.style.transform = `${place} rotate(${this.angle}rad) scale(${this.scale})`;
    // At one to one, smoothing across half a pixel would blur the finest detail.
    const exact = Math.abs(this.scale * devicePixelRatio - 1) < 1e-6 && Math.abs(this.angle) < 1e-6;
    this.image.style.imageRendering = exact ? "pixelated" : "auto";
    const degrees = Math.round(Math.atan2(Math.sin(this.angle), Math.cos(this.angle)) / DEGREE);
    this.readout.value = `${Math.round(100 * this.scale * devicePixelRatio)}%${degrees ? ` · ${degrees}°` : ""}`;
  }

  point(event) {
    const box = this.window.getBoundingClientRect();
    return [event.clientX - box.left - box.width / 2, event.clientY - box.top - box.height / 2];
  }

  wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    this.zoom(Math.exp(-pixels / (event.ctrlKey ? 100 : 500)), this.point(event));
  }

  // One pointer pans, or with Shift rotates about the middle. Two pan, zoom and rotate about the point between them.
  drag(event) {
    const from = this.pointers.get(event.pointerId);
    if (!from) return;
    const to = this.point(event);
    const other = [...this.pointers].find(([id]) => id !== event.pointerId)?.[1];
    this.pointers.set(event.pointerId, to);
    const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
    if (!other && !event.shiftKey) return this.pan(dx, dy);
    const [ox, oy] = other ?? [0, 0];
    const [before, after] = [from, to].map(([x, y]) => [y - oy, x - ox]);
    const pivot = other && [(to[0] + ox) / 2, (to[1] + oy) / 2];
    if (other) {
      this.pan(dx / 2, dy / 2);
      this.zoom((Math.hypot(...after) || 1) / (Math.hypot(...before) || 1), pivot);
    }
    this.turn(1, Math.atan2(...after) - Math.atan2(...before), pivot);
  }
}
