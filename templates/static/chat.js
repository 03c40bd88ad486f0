// Sends messages, streams answers, and keeps the timeline up to date.
// Markup comes only from the server. What a model streams is added as text until that has drawn it.

const timeline = document.getElementById("timeline");
const scroller = document.getElementById("scroller");
const composer = document.getElementById("composer");
const live = document.getElementById("live");

const POLL_MS = 1500;
const LOST = "The server cannot be reached. Nothing you typed is lost.";

// The markup that each item was drawn from, so that only those that changed are drawn again.
const drawn = new Map([...timeline.children].map((item) => [item.id, signature(item)]));
let refreshing = Promise.resolve();
let answering = null;

function signature(item) {
  return item.outerHTML.replace(/name="csrfmiddlewaretoken" value="\w+"/, "");
}

async function call(url, options) {
  const response = await fetch(url, { ...options, headers: { "HX-Request": "true" } });
  if (response.headers.has("HX-Redirect")) throw new Error("You are signed out. Reload the page.");
  if (response.ok) return response;
  if (response.status === 404 && url.startsWith(timeline.dataset.source)) shutOut();
  const explained = response.headers.get("Content-Type")?.startsWith("text/plain");
  if (explained) throw new Error(await response.text());
  if (response.status === 413) throw new Error("That is too long. A message is limited to 1 MiB.");
  throw new Error(`That did not work (error ${response.status}). Reload the page and try again.`);
}

// The channel is deleted, or this person is no longer in it.
function shutOut() {
  delete timeline.dataset.source;
  report(new Error("This conversation is no longer open to you. It was deleted, or you were removed."));
}

function report(problem) {
  const banner = document.getElementById("problem");
  if (!banner) return;
  banner.textContent = problem instanceof TypeError ? LOST : (problem?.message ?? "");
  banner.hidden = !problem;
}

async function fetchChanges() {
  if (!timeline.dataset.source) return;
  const response = await call(`${timeline.dataset.source}&seen=${timeline.dataset.stamp}`);
  if (response.status === 204) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("ol");
  const items = [...fresh.querySelectorAll(":scope > li[id]")];
  // After a whole page of new messages, adding them would hide a gap.
  if (fresh.querySelector(".earlier") && !drawn.has(items[0].id)) {
    timeline.replaceChildren(fresh.firstElementChild);
    htmx.process(timeline);
  }
  for (const item of items) {
    const shown = document.getElementById(item.id);
    if (shown && drawn.get(item.id) === signature(item)) continue;
    drawn.set(item.id, signature(item));
    shown ? shown.replaceWith(item) : timeline.append(item);
    htmx.process(item);
  }
  timeline.dataset.stamp = fresh.dataset.stamp;
}

// One at a time, so that an older page never lands on a newer one. The next poll mends a failure.
function refresh() {
  refreshing = refreshing.then(fetchChanges).catch(() => {});
  return refreshing;
}

async function poll() {
  if (!document.hidden && !answering) await refresh();
  if (timeline.dataset.source) setTimeout(poll, POLL_MS);
}

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

// Where the next words belong: the innermost last block, such as a list's last item.
function lastBlock(prose) {
  const blocks = prose.querySelectorAll("p, li, td, pre > code, h2, h3, h4");
  return blocks[blocks.length - 1] ?? prose.appendChild(document.createElement("p"));
}

async function readAnswer(response) {
  const [name, doing, prose] = ["strong", ".doing", ".prose"].map((part) => live.querySelector(part));
  for await (const { kind, text } of events(response)) {
    if (kind === "done") return;
    if (kind === "failed") throw new Error(text);
    if (kind === "note") report(new Error(text));
    doing.textContent = kind === "tool" ? `is using ${text}…` : "is answering…";
    if (kind === "anew" || kind === "agent") {
      await refresh();
      prose.replaceChildren();
    }
    if (kind === "agent") name.textContent = text;
    if (kind === "more" || kind === "anew") lastBlock(prose).append(text);
    if (kind === "drawn") prose.innerHTML = text;
  }
  throw new Error("The answer broke off.");
}

function showAnswering(controller, name) {
  answering = controller;
  scroller.classList.toggle("answering", Boolean(controller));
  live.hidden = !controller;
  live.querySelector("strong").textContent = name ?? "";
  live.querySelector(".doing").textContent = "is answering…";
  live.querySelector(".prose").replaceChildren();
  if (!composer) return;
  composer.elements.send.hidden = Boolean(controller);
  composer.elements.stop.hidden = !controller;
}

async function answer(url, name, token) {
  showAnswering(new AbortController(), name);
  try {
    await refresh();
    scroller.scrollTop = 0;
    const body = new URLSearchParams({ csrfmiddlewaretoken: token });
    await readAnswer(await call(url, { method: "POST", body, signal: answering.signal }));
  } catch (problem) {
    if (problem.name !== "AbortError") report(problem);
  }
  await refresh();
  showAnswering(null);
}

async function send() {
  const { text, send: button, csrfmiddlewaretoken: token } = composer.elements;
  if (answering || button.disabled) return;
  const body = new URLSearchParams(new FormData(composer));
  const typed = text.value;
  button.disabled = true;
  report(null);
  try {
    const sent = await (await call(location.href, { method: "POST", body })).json();
    text.value = text.value.replace(typed, "");
    text.focus();
    await (sent.answer ? answer(sent.answer, sent.agent, token.value) : refresh());
    if (!sent.answer) scroller.scrollTop = 0;
  } catch (problem) {
    report(problem);
  }
  button.disabled = false;
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form !== composer && !form.dataset.answerer) return;
  event.preventDefault();
  if (form === composer) return send();
  report(null);
  if (!answering) answer(form.action, form.dataset.answerer, form.elements.csrfmiddlewaretoken.value);
});

document.addEventListener("click", ({ target }) => {
  if (target.id === "stop") answering?.abort();
  if (target.matches("[data-suggestion]")) {
    composer.elements.text.value = target.textContent;
    composer.elements.text.focus();
  }
});

document.addEventListener("memories-changed", refresh);

// On a phone, Enter is the only way to a new line, and focus would raise the keyboard.
if (composer && matchMedia("(pointer: fine)").matches) {
  if (!location.hash) composer.elements.text.focus();
  composer.elements.text.addEventListener("keydown", (event) => {
    if (event.key === "Escape") answering?.abort();
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      if (event.target.value.trim()) composer.requestSubmit();
    }
  });
}

if (timeline.dataset.source) setTimeout(poll, POLL_MS);
