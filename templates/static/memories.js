// Selecting memories, and the forms that open in place.

const boxes = () => [...document.querySelectorAll("input[form=bulk]")];

function close(slot) {
  slot.replaceChildren();
  const opener = slot.id === "adding" ? "add" : slot.id.replace("slot-", "edit-");
  document.getElementById(opener)?.focus();
}

function countTicks() {
  const all = document.getElementById("select-all");
  if (!all) return;
  const count = boxes().filter((box) => box.checked).length;
  all.checked = count > 0 && count === boxes().length;
  all.indeterminate = count > 0 && !all.checked;
  document.getElementById("selected").textContent = count ? `${count} selected` : "Select all";
}

document.addEventListener("change", ({ target }) => {
  if (target.id === "select-all") for (const box of boxes()) box.checked = target.checked;
  if (target.matches("#select-all, input[form=bulk]")) countTicks();
});

// Drawing the list again must lose neither its ticks nor an edit whose row it no longer has.
let ticks = new Set();

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.target.id !== "results" || !detail.shouldSwap) return;
  ticks = new Set(boxes().filter((box) => box.checked).map((box) => box.value));
  for (const slot of detail.target.querySelectorAll(".slot:has(> .editor)")) {
    if (!detail.serverResponse.includes(slot.id)) document.getElementById("unsaved").append(slot);
  }
});

document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target.id === "results") for (const box of boxes()) box.checked = ticks.has(box.value);
  countTicks();
});

document.addEventListener("click", (event) => {
  const slot = event.target.closest("[data-close]")?.closest(".slot");
  if (!slot) return;
  event.preventDefault();
  close(slot);
});

document.addEventListener("keydown", (event) => {
  const { key, target, ctrlKey, metaKey, isComposing } = event;
  const slot = target.closest(".slot:has([data-close])");
  if (key === "Escape" && slot && !isComposing) close(slot);
  if (key === "Enter" && !event.shiftKey && !isComposing && target.matches("[data-enter-submits]")) {
    event.preventDefault();
    target.form.requestSubmit();
  }
  if (key === "Enter" && (ctrlKey || metaKey)) target.closest(".editor")?.requestSubmit();
});

// A form that went through comes back empty, and the keyboard must not lose its place.
document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target.matches(".slot[hx-preserve], #adding") && !target.children.length) close(target);
});
