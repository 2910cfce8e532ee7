// What every page of the app does: it follows running work, and asks before a form with data-confirm is sent.
const POLL_MILLISECONDS = 300;
export const NO_ANSWER = "Peritus does not answer. It may have been stopped: start it again and open its address.";
export const find = (selector) => document.querySelector(selector);
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export async function ask(path, options) {
  const reply = await fetch(path, options).catch(() => Promise.reject(new Error(NO_ANSWER)));
  if (!reply.ok) throw new Error(await reply.text());
  return reply;
}

export function complain(place, error) {
  place.textContent = error.message;
  place.classList.add("error");
  place.hidden = false;
  place.scrollIntoView({ block: "nearest" });
}

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// `take` is given the DataTransfer of files that are dropped anywhere on the page.
export function onDrop(take) {
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type === "drop") take(event.dataTransfer);
    });
  }
}

function listAhead(list, ahead) {
  if (list.dataset.shown === (list.dataset.shown = JSON.stringify(ahead))) return;
  list.replaceChildren();
  for (const { title, path, cancel } of ahead) {
    const button = element("button", { type: "button", className: "small" }, "Cancel that");
    button.dataset.cancel = cancel;
    list.append(element("li", {}, element("span", {}, "Waiting for ", path ? element("a", { href: path }, title) : title), button));
  }
}

// A page may handle the event "ended" itself, and prevent the default.
export async function follow(job) {
  const [task, bar, ahead] = [".task", "progress", ".ahead"].map((selector) => job.querySelector(selector));
  try {
    while (job.isConnected) {
      const progress = await (await ask(`${job.dataset.job}/progress`)).json();
      if (progress.state !== "running") {
        const ended = new CustomEvent("ended", { bubbles: true, cancelable: true, detail: progress.state });
        if (!job.dispatchEvent(ended)) return;
        if ("opens" in job.dataset) return location.reload();
        task.textContent = { done: "Ready.", failed: "It stopped. Open it to see why.", cancelled: "Cancelled." }[progress.state];
        return job.replaceChildren(task);
      }
      if (task.textContent !== progress.task) task.textContent = progress.task;
      if (progress.share === null) bar.removeAttribute("value");
      else bar.value = progress.share;
      if (ahead) listAhead(ahead, progress.ahead);
      await pause(POLL_MILLISECONDS);
    }
  } catch (error) {
    complain(task, error);
  }
}

addEventListener("click", ({ target, detail }) => {
  const button = target.closest("[data-cancel]");
  // Cancel takes the place of the button that starts the run, so a double click must not reach it.
  if (!button || detail > 1) return;
  ask(`${button.dataset.cancel}/progress`, { method: "DELETE" }).catch((error) => complain(button.closest(".job").firstElementChild, error));
});

addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
}, true);

// Going back must not bring back a page as it was.
addEventListener("pageshow", (event) => event.persisted && location.reload());
document.querySelectorAll("[data-job]").forEach(follow);
