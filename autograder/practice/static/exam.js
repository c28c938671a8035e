// Saves each entry as it is typed, and shows the server's clock.

const paper = document.getElementById("paper");
const clock = document.getElementById("clock");
const saving = document.getElementById("saving");
const unsaved = new Set();
const RETRY_MS = 1000;
let deadline = Date.now() + 1000 * clock.dataset.seconds;
let sending = null;
let closing = false;

const entry = (data, name) => data.getAll(name).join(", ");

function showSaving(text, failed = false) {
  if (saving.textContent !== text) saving.textContent = text;
  saving.classList.toggle("wrong", failed);
}

function showProblems(names, unreadable) {
  for (const name of names) {
    const [position, cell] = name.split(":");
    const reason = unreadable[position][cell];
    const line = document.getElementById(`problem-${name}`);
    const control = document.getElementsByName(name)[0];
    // Half-typed entries such as "3/" are not worth a complaint.
    if (!reason || control === document.activeElement) continue;
    line.textContent = line.dataset.place + reason;
    control.setAttribute("aria-invalid", "true");
  }
}

// Only changed entries are sent, so that a second tab cannot wipe the first one's answers.
function post(names) {
  const data = new FormData(paper);
  const body = new URLSearchParams(names.map((name) => [name, entry(data, name)]));
  return fetch(paper.dataset.save, { method: "POST", body, keepalive: true });
}

async function sendUntilSaved() {
  do {
    const names = [...unsaved];
    unsaved.clear();
    try {
      const response = await post(names);
      if (response.status === 409) return showMarks();
      const state = await response.json();
      deadline = Date.now() + 1000 * state.seconds_left;
      showProblems(names, state.unreadable);
      showSaving("Saved");
    } catch {
      names.forEach((name) => unsaved.add(name));
      showSaving("Not saved: is sml practice running?", true);
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
  } while (unsaved.size);
}

function save() {
  sending ??= sendUntilSaved().finally(() => (sending = null));
  return sending;
}

function showMarks() {
  unsaved.clear();
  location.assign(location.pathname);
}

async function handIn() {
  if (closing) return;
  closing = true;
  await save();
  try {
    await fetch(paper.action, { method: "POST", redirect: "manual" });
    showMarks();
  } catch {
    showSaving("Not handed in: is sml practice running?", true);
    closing = false;
  }
}

function showAnswered() {
  const data = new FormData(paper);
  const unfinished = [];
  const questions = paper.querySelectorAll(".question");
  for (const question of questions) {
    const controls = question.querySelectorAll(".cell:not(.optional) :is(input, select)");
    const complete = [...controls].every((control) => entry(data, control.name).trim());
    document.querySelector(`.jump [href="#${question.id}"]`).classList.toggle("answered", complete);
    if (!complete || question.querySelector("[aria-invalid]")) unfinished.push(question.id.slice(1));
  }
  const answered = document.querySelectorAll(".jump .answered").length;
  document.getElementById("answered").textContent = `${answered} of ${questions.length} done`;
  document.getElementById("unfinished").textContent = unfinished.length
    ? `There are blank or unreadable entries in ${unfinished.join(", ")}.`
    : "Every question is answered. You cannot change anything afterwards.";
}

function showClock() {
  const seconds = Math.max(0, Math.ceil((deadline - Date.now()) / 1000));
  clock.textContent = new Date(1000 * seconds).toISOString().slice(12, 19);
  clock.classList.toggle("wrong", seconds <= 300);
  if (!seconds) handIn();
}

function noteChange({ target }) {
  if (!target.closest(".cell")) return;
  unsaved.add(target.name);
  save();
  showAnswered();
}

paper.addEventListener("input", noteChange);
// Sent again on leaving a box, which is when a format problem is shown.
paper.addEventListener("change", (event) => event.target.type === "text" && noteChange(event));
paper.addEventListener("submit", async (event) => {
  event.preventDefault();
  document.getElementById("confirm").showModal();
  await save();
  showAnswered();
});
document.getElementById("confirmed").addEventListener("click", handIn);
addEventListener("pagehide", () => unsaved.size && post([...unsaved]));
addEventListener("beforeunload", (event) => {
  if (saving.matches(".wrong") && (unsaved.size || sending) && !closing) event.preventDefault();
});

showAnswered();
showClock();
setInterval(showClock, 500);
