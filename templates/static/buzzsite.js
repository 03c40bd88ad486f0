// What every page does: toasts, copy buttons, and "/" to search.

function toast(text, level) {
  const note = Object.assign(document.createElement("p"), { textContent: text });
  note.className = `toast ${level}`;
  document.getElementById("toasts")?.replaceChildren(note);
}

document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const explained = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  const fallback = `That did not work (error ${xhr.status}). Reload the page and try again.`;
  toast(explained ? xhr.responseText : fallback, "error");
});

document.addEventListener("htmx:sendError", () => toast("The server cannot be reached.", "error"));

// An earlier "Saved." must not pass for the outcome of this form.
document.addEventListener("submit", () => document.getElementById("toasts")?.replaceChildren());

async function copy(source) {
  try {
    await navigator.clipboard.writeText(source.textContent);
    toast("Copied.", "success");
  } catch {
    // There is no clipboard over plain HTTP, except on localhost.
    getSelection().selectAllChildren(source);
    toast("Selected. Press Ctrl+C or ⌘C to copy.", "info");
  }
}

document.addEventListener("click", ({ target }) => {
  target.closest(".toast")?.remove();
  const button = target.closest("[data-copy]");
  if (button) copy(button.closest(".snippet").querySelector("pre"));
});

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("input[type=search]");
  const typing = event.target.closest("input:not([type=checkbox]), textarea, select");
  if (event.key === "/" && search && !typing && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    search.focus();
  }
});
