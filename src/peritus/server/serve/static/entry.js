// The answer to one question, while it is being given. What has been typed stays until it is deleted, and names
// one answer or none, so its meaning never rests on how fast it was typed. A line below the choices shows both.

// Stands before keys that were pressed before the question appeared, so that they name no answer.
const EARLY = "…";
const PLAIN_NUMBER = new RegExp(document.getElementById("test").dataset.plainNumber);

const tidy = (text) => text.normalize("NFKC").replace(/[−–]/g, "-").trim().toUpperCase();
const numberIn = (text) => (PLAIN_NUMBER.test(text) ? Number(text.replace(",", ".")) : NaN);

export class Entry {
  constructor(form) {
    this.form = form;
    this.box = form.querySelector(".estimate");
    this.choices = [...form.querySelectorAll("[data-key]")];
    this.opener = form.querySelector(".unfold");
    this.typed = "";
    this.opener?.addEventListener("click", () => this.unfold(!this.isUnfolded));
    form.addEventListener("input", () => this.take(this.box?.value ?? ""));
    // A click on the choice that is already selected ends the typing too, and raises no input event.
    for (const choice of this.choices) {
      choice.addEventListener("click", () => {
        this.take("");
        if (this.isUnfolded) this.unfold(false);
      });
    }
  }

  get isUnfolded() {
    return this.opener?.getAttribute("aria-expanded") === "true";
  }

  // Choices that would crowd out the images open over them. Enter is then for the answer, not for the button.
  unfold(open) {
    this.opener?.setAttribute("aria-expanded", open);
    const list = this.form.querySelector(".given");
    list?.classList.remove("scrolls");
    list?.classList.toggle("scrolls", open && list.scrollHeight > list.clientHeight);
    this.focus();
  }

  open(early) {
    this.form.reset();
    this.write(early && EARLY + early);
    this.unfold(false);
    this.form.querySelector(".given")?.scrollTo(0, 0);
  }

  focus() {
    (this.box ?? this.form).focus({ preventScroll: true });
  }

  write(text) {
    if (this.box) this.box.value = text;
    const typed = tidy(text).replace(/(\d)%$/, "$1");
    const names = ({ dataset: { key } }) => key === typed || numberIn(key) === numberIn(typed);
    const named = this.choices.find(names);
    for (const choice of this.choices) choice.checked = choice === named;
    this.take(text);
  }

  // The value to store and what it means, or else the fault.
  get answer() {
    const chosen = this.choices.find((choice) => choice.checked);
    if (chosen) return { value: chosen.value, meaning: chosen.dataset.meaning };
    if (!this.typed) return { fault: this.box ? "Give a number from 0 to 100." : "Choose an answer first." };
    if (this.typed.startsWith(EARLY)) return { fault: "Typing began before the question appeared. Press Esc and type it again." };
    const begun = this.choices.some((choice) => choice.dataset.key.startsWith(tidy(this.typed)));
    if (begun) return { fault: "That is not one of the choices yet. Type the rest." };
    if (!this.box) return { fault: "That is not one of the choices. Backspace or Esc deletes it." };
    const value = tidy(this.typed).replace(/ ?%$/, "");
    const estimate = numberIn(value);
    if (estimate >= 0 && estimate <= 100) return { value, meaning: `${Math.abs(estimate)} out of 100` };
    return { fault: "Give a number from 0 to 100, such as 40 or 2.5, with nothing that could be a thousands mark." };
  }

  take(typed) {
    this.typed = typed;
    const { meaning, fault } = this.answer;
    this.form.querySelector(".typed").hidden = !typed || Boolean(this.box);
    this.form.querySelector(".typed kbd").textContent = typed;
    this.say(meaning ? `Your answer: ${meaning}` : typed && fault, "");
  }

  say(meaning, error) {
    this.form.querySelector(".meaning").textContent = meaning;
    this.form.querySelector(".error").textContent = error;
  }

  // The value, if there is one to store.
  confirm() {
    const { value, fault } = this.answer;
    if (fault) this.say("", fault);
    return value;
  }

  press(event) {
    const { key, target } = event;
    if (key === "Enter") {
      if (target.closest("button") || target === this.box) return;
      this.form.querySelector(".primary").click();
    } else if (key === "Escape" && this.isUnfolded) this.unfold(false);
    else if (key === "Escape") this.write("");
    else if (target === this.box) return;
    else if (key === "Backspace") this.write(this.typed.slice(0, -1));
    else if (key === "Delete") this.write("");
    else if (isTyping(event)) this.write(this.typed + key);
    else return;
    event.preventDefault();
    // Left on a button or a choice, the focus would give Enter or Space to that.
    if (this.box || !target.closest(".window")) this.focus();
  }
}

export const isTyping = ({ key }) => key.length === 1 && key !== " ";
