// The server draws each tab from its state. This file only tells it what the user did.

const fileInput = (tab, name) => document.getElementById(`${tab.dataset.tab}-${name}`);

function send(element) {
  const { action, name, values } = element.dataset;
  const questions = element.closest("[data-questions]")?.querySelectorAll("[data-question]") ?? [];
  const event = {
    action,
    name,
    values: [...JSON.parse(values), ...(element.value ? [element.value] : [])],
    answers: [...questions].map((select) => [JSON.parse(select.dataset.question), select.value]),
  };
  const tab = element.closest("[data-tab]");
  Shiny.setInputValue(`${tab.dataset.tab}-event`, event, { priority: "event" });
}

document.addEventListener("change", ({ target }) => {
  if (target.matches("select[data-action]")) send(target);
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.dataset.action) send(button);
  if (button?.dataset.upload) fileInput(button.closest("[data-tab]"), button.dataset.upload).click();
});

// A file dropped anywhere is the tab's data. Left alone, the browser would leave the page for it.
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  event.preventDefault();
  const button = document.querySelector(".tab-pane.active [data-upload=file]");
  if (!button || event.dataTransfer.files.length !== 1) return;
  const input = fileInput(button.closest("[data-tab]"), "file");
  input.files = event.dataTransfer.files;
  input.dispatchEvent(new Event("change", { bubbles: true }));
});

// Drawing a tab again must not close what is open, or lose the focus or answers not yet sent.
const opened = new Set();
const drafts = new Map();
let focused = "";

const draftKey = (select) =>
  select.closest("[data-questions]").dataset.questions + select.dataset.question;

document.addEventListener("change", ({ target }) => {
  if (target.dataset.question) drafts.set(draftKey(target), target.value);
});

document.addEventListener("click", ({ target }) => {
  const details = target.closest("summary")?.parentElement;
  if (details) details.open ? opened.delete(details.id) : opened.add(details.id);
});

document.addEventListener("focusin", ({ target }) => {
  focused = target.id;
  if (target.matches("details select")) opened.add(target.closest("details").id);
});

const restorer = new MutationObserver(() => {
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
  for (const select of document.querySelectorAll("[data-question]")) {
    select.value ||= drafts.get(draftKey(select)) ?? "";
  }
  document.getElementById(focused)?.focus({ preventScroll: true });
});
for (const body of document.querySelectorAll("[data-tab] > .shiny-html-output")) {
  restorer.observe(body, { childList: true });
}
