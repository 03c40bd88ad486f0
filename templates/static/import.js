// The import form: its progress, and keeping Import to the very source that was previewed.

const form = document.getElementById("import");
const part = (id) => document.getElementById(id);
let clock;

function checkFiles() {
  const picker = form.elements.file;
  const [files, { mostBytes, mostFiles }] = [[...picker.files], picker.dataset];
  let problem = "";
  if (files.length > mostFiles) problem = `Choose ${mostFiles} files at most, or a ZIP of them.`;
  if (files.reduce((sum, file) => sum + file.size, 0) > mostBytes) {
    problem = `An upload is limited to ${mostBytes / 2 ** 20} MiB. Split it, or import it on the server.`;
  }
  picker.setCustomValidity(problem);
  if (problem) picker.reportValidity();
}

function showStage(words, share) {
  part("stage").textContent = words;
  const bar = part("progress").querySelector("progress");
  share === undefined ? bar.removeAttribute("value") : (bar.value = share);
}

function setBusy(busy) {
  clearInterval(clock);
  part("progress").hidden = !busy;
  part("outcome").hidden = busy;
  // Or the answer could describe one source while the form holds another.
  form.querySelector(".card").inert = busy;
}

function begin({ detail: { xhr, requestConfig } }) {
  const previewing = !["import", "raise-cap"].includes(requestConfig.formData.get("step"));
  const working = previewing ? "Reading it…" : "Importing…";
  const began = Date.now();
  setBusy(true);
  showStage(working);
  part("elapsed").textContent = "";
  part("progress").scrollIntoView({ block: "nearest" });
  clock = setInterval(() => {
    part("elapsed").textContent = `${Math.round((Date.now() - began) / 1000)} s`;
  }, 1000);
  xhr.upload.addEventListener("progress", ({ loaded, total }) => {
    const share = loaded / total;
    share < 1 ? showStage("Uploading…", share) : showStage(working);
  });
}

// A browser will not send a file that was saved again after it was chosen, and calls that a
// network error.
async function explainUnsent() {
  try {
    await Promise.all([...form.elements.file.files].map((file) => file.slice(0, 1).text()));
  } catch {
    form.elements.file.value = "";
    part("outcome").replaceChildren();
    toast("The file has changed since you chose it. Choose it again.", "error");
  }
}

form?.addEventListener("input", ({ target }) => {
  if (target.name === "keep") return;
  part("outcome").replaceChildren();
  if (target === form.elements.file) checkFiles();
});
form?.addEventListener("htmx:beforeSend", begin);
form?.addEventListener("htmx:beforeOnLoad", () => setBusy(false));
form?.addEventListener("htmx:afterRequest", () => setBusy(false));
// The button that was pressed is gone, and the keyboard must not lose its place.
form?.addEventListener("htmx:afterSwap", () => part("outcome").focus({ preventScroll: true }));
form?.addEventListener("htmx:sendError", explainUnsent);
