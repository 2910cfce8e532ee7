// One image in a window, with zoom, pan and rotation by mouse, touch, buttons and keys.

const DEGREE = Math.PI / 180;
const MOST_ZOOM = 32;

export class Viewer {
  constructor(section) {
    this.section = section;
    this.window = section.querySelector(".window");
    this.readout = section.querySelector("output");
    this.image = null;
    this.pointers = new Map();

    const tools = {
      in: () => this.turn(1.25, 0),
      out: () => this.turn(0.8, 0),
      left: () => this.turn(1, -5 * DEGREE),
      right: () => this.turn(1, 5 * DEGREE),
      actual: () => this.turn(1 / devicePixelRatio / this.scale, 0),
      fit: () => this.fit(),
    };
    this.keys = {
      PageUp: tools.in, PageDown: tools.out, "+": tools.in, "=": tools.in, "-": tools.out,
      "[": tools.left, "]": tools.right, Home: tools.fit,
      "{": () => this.turn(1, -DEGREE), "}": () => this.turn(1, DEGREE),
      ArrowLeft: () => this.move(40, 0), ArrowRight: () => this.move(-40, 0),
      ArrowUp: () => this.move(0, 40), ArrowDown: () => this.move(0, -40),
    };
    section.addEventListener("click", (event) => tools[event.target.closest("button")?.dataset.tool]?.());
    this.window.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    this.window.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      this.window.setPointerCapture(event.pointerId);
      this.pointers.set(event.pointerId, this.point(event));
    });
    this.window.addEventListener("pointermove", (event) => this.drag(event));
    for (const name of ["pointerup", "pointercancel"]) {
      this.window.addEventListener(name, (event) => this.pointers.delete(event.pointerId));
    }
    new ResizeObserver(() => this.fitted && this.fit()).observe(this.window);
  }

  // Whether this key is one of the viewer's.
  press(key) {
    this.keys[key]?.();
    return key in this.keys;
  }

  show(image) {
    if (image === this.image) return;
    this.image = image;
    this.window.replaceChildren(...(image ? [image] : []));
    this.readout.value = "";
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

  // Zoom by a factor and rotate by an angle, about a point measured from the middle of the window.
  turn(factor, angle, [px, py] = [0, 0]) {
    if (!this.image) return;
    const least = Math.min(this.fitScale / 2, 1 / devicePixelRatio);
    const scale = Math.min(Math.max(this.scale * factor, least), Math.max(MOST_ZOOM, this.fitScale));
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)].map((part) => (part * scale) / this.scale);
    const [dx, dy] = [this.x - px, this.y - py];
    Object.assign(this, { scale, angle: this.angle + angle });
    this.move(px + cos * dx - sin * dy - this.x, py + sin * dx + cos * dy - this.y);
  }

  move(dx, dy) {
    if (!this.image) return;
    const reach = (Math.hypot(this.image.naturalWidth, this.image.naturalHeight) * this.scale) / 2;
    const within = (value, size) => Math.min(Math.max(value, -reach - size / 4), reach + size / 4);
    this.x = within(this.x + dx, this.window.clientWidth);
    this.y = within(this.y + dy, this.window.clientHeight);
    this.fitted = false;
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
    this.turn(Math.exp(-pixels / (event.ctrlKey ? 100 : 500)), 0, this.point(event));
  }

  // One pointer pans. With a second as the pivot it zooms and rotates; with Shift, the middle is the pivot.
  drag(event) {
    const from = this.pointers.get(event.pointerId);
    if (!from) return;
    const to = this.point(event);
    const other = [...this.pointers].find(([id]) => id !== event.pointerId)?.[1];
    this.pointers.set(event.pointerId, to);
    if (!other && !event.shiftKey) return this.move(to[0] - from[0], to[1] - from[1]);
    const pivot = other ?? [0, 0];
    const [before, after] = [from, to].map(([x, y]) => [y - pivot[1], x - pivot[0]]);
    const factor = other ? (Math.hypot(...after) || 1) / (Math.hypot(...before) || 1) : 1;
    this.turn(factor, Math.atan2(...after) - Math.atan2(...before), pivot);
  }
}
