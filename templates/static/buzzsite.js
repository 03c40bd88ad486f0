// What every page does: toasts, copy buttons, and "/" to search.

function toast(text, level) {
  const note = Object.assign(document.createElement("p"), { textContent: text });
  note.className = `toast ${level}`;
  document.getElementById("toasts")?.replaceChildren(note);
}

// A view refuses in plain text. What is refused before any view, such as a huge form, is JSON.
function reasonOf(xhr) {
  const type = xhr.getResponseHeader("Content-Type") ?? "";
  if (type.startsWith("text/plain")) return xhr.responseText;
  if (type.startsWith("application/json")) return JSON.parse(xhr.responseText).error.message;
  return `That did not work (error ${xhr.status}). Reload the page and try again.`;
}

document.addEventListener("htmx:responseError", ({ detail }) => toast(reasonOf(detail.xhr), "error"));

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

// On a phone the menu scrolls sideways, and the present page may be past its edge.
const menu = document.querySelector(".sidebar nav");
const here = menu?.querySelector("[aria-current=page]");
if (here?.getBoundingClientRect().right > innerWidth) menu.scrollLeft = here.offsetLeft - innerWidth / 3;
