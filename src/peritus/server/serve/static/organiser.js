document.addEventListener("click", async (event) => {
  const button = event.target.closest("button");
  if (button?.name === "remove" && !confirm(`Remove ${button.value}? Their link will stop working.`)) {
    event.preventDefault();
  }
  if (!button?.dataset.link) return;
  try {
    await navigator.clipboard.writeText(button.dataset.link);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  } catch {
    // Without TLS, a browser lends its clipboard only to pages from its own computer.
    prompt("Copy this link:", button.dataset.link);
  }
});
