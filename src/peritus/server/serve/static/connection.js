// Talking to the server. Whatever fails is tried again until it works, and the page says so meanwhile.

const LINK = location.pathname;
const PATIENCE = 15_000;
const UNKNOWN = "This link is no longer in use: tell the organiser.";
const notice = document.getElementById("notice");
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export function announce(text) {
  notice.textContent = text;
  notice.hidden = !text;
}

// `attempt` throws to be tried again.
export async function persist(attempt, consequence) {
  for (let wait = 500; ; wait = Math.min(2 * wait, 4000)) {
    try {
      const result = await attempt();
      if (wait > 500) announce("");
      return result;
    } catch (error) {
      announce(`${error.cause ?? "The connection is lost."} ${consequence} Trying again…`);
      await sleep(wait * (0.5 + Math.random()));
    }
  }
}

// Gives the server's state, with `refused` set if this step was not the next one.
export async function post(step, body) {
  const patience = new AbortController();
  setTimeout(() => patience.abort(), PATIENCE);
  const reply = await fetch(`${LINK}/${step}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
    signal: patience.signal,
  });
  if (!reply.ok && reply.status !== 409) {
    const cause = reply.status === 404 ? UNKNOWN : `The server has a problem (${reply.status}).`;
    throw new Error(reply.statusText, { cause });
  }
  return { ...(await reply.json()), refused: !reply.ok };
}

const loading = new Map();

// The images of a trial, fetched once. They stay in the page's memory, and never in the browser's cache.
export function imagesOf(position, count) {
  for (const earlier of loading.keys()) if (earlier < position - 1) loading.delete(earlier);
  if (!loading.has(position)) {
    const images = Promise.all(Array.from({ length: count }, (_, side) => load(`${LINK}/image/${position}/${side}`)));
    images.catch(() => loading.delete(position));
    loading.set(position, images);
  }
  return loading.get(position);
}

async function load(address) {
  const image = Object.assign(new Image(), { alt: "", draggable: false });
  await new Promise((onload, onerror) => Object.assign(image, { onload, onerror, src: address }));
  // A browser declines to decode a very large image ahead, and still draws it.
  await image.decode().catch(() => {});
  return image;
}
