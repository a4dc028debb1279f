// Keys, clicks and search on the consult page.
import { byCode, clear, commit, form, goTo, questions, restIsNormal, setAnswer, undo } from "./questions.js";
import { markStale, post, refresh, result, showTab } from "./result.js";

const [search, matches, said, feedback] = ["search", "matches", "said", "feedback"].map((id) => document.getElementById(id));
let typing;

function answerByKey(question, key) {
  const values = [...question.querySelectorAll("input")].map((input) => input.value);
  const value = { y: "yes", n: values.includes("no") ? "no" : question.dataset.normal || undefined }[key] ?? (/^\d$/.test(key) ? values[key] : undefined);
  if (!values.includes(value)) return false;
  setAnswer(question, value);
  commit();
  return true;
}

function onKey(event) {
  const { target } = event;
  const key = event.key.toLowerCase();
  const question = target.closest(".question");
  const next = (step) => goTo(questions[questions.indexOf(question) + step]);
  if (event.ctrlKey || event.metaKey || event.altKey || feedback.open || target === search) return;
  // In a number, a letter may be part of its unit; so there the shortcuts work only while it is empty.
  const isTyping = target.matches("input.number") && target.value !== "";
  if (key === "/" && !isTyping) search.focus();
  else if (key === "u" && !isTyping) undo();
  else if (!question || !target.matches("input")) return;
  else if (key === "enter" || key === "arrowdown") next(1);
  else if (key === "arrowup") next(-1);
  else if (key === "r" && !isTyping) {
    const section = question.closest("section");
    restIsNormal(section);
    goTo(section.nextElementSibling?.querySelector(".question"));
  } else if (target.type === "radio" && answerByKey(question, key)) next(1);
  else return;
  event.preventDefault();
}

function find() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const has = (text) => words.every((word) => text.toLowerCase().includes(word));
  const found = words.length ? questions.filter(({ dataset }) => has(`${dataset.name} ${dataset.synonyms}`)) : [];
  found.sort((a, b) => has(b.dataset.name) - has(a.dataset.name));
  matches.replaceChildren(
    ...found.slice(0, 8).map(({ dataset }) => {
      const button = Object.assign(document.createElement("button"), { textContent: dataset.name });
      button.dataset.go = dataset.code;
      return button;
    }),
  );
  if (!found.length) matches.textContent = "No such question.";
  matches.hidden = !words.length;
}

function withNote(use) {
  if (result.ariaBusy) said.textContent = "There is no note until the result is up to date.";
  else use(document.getElementById("note").textContent);
}

const actions = {
  undo,
  clear,
  wrong: () => feedback.showModal(),
  print: () => withNote(() => window.print()),
  copy: () =>
    withNote(async (note) => {
      await navigator.clipboard.writeText(note);
      said.textContent = "The note is copied.";
    }),
};

function onClick(event) {
  const button = event.target.closest("button");
  if (!button) return;
  const { go, tab, focus, rest, normalSection } = button.dataset;
  actions[button.id]?.();
  if (tab) showTab(tab);
  if (normalSection !== undefined) restIsNormal(button.closest("section"));
  if (rest === "normal") restIsNormal(form);
  if (rest === "not-asked") {
    form.elements.rest_not_asked.value = "yes";
    commit();
  }
  if (focus) {
    form.elements.focus.value = focus;
    if (result.dataset.tab === "rest") showTab("why");
    refresh();
  }
  if (go) {
    search.value = "";
    find();
    goTo(byCode.get(go));
  }
}

document.addEventListener("keydown", onKey);
document.addEventListener("click", onClick);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("change", commit);
form.addEventListener("answered", () => {
  clearTimeout(typing);
  refresh();
});
form.addEventListener("input", ({ target }) => {
  if (target.type === "radio") return;
  // "1" on the way to "18" is not worth scoring or flagging.
  markStale();
  clearTimeout(typing);
  typing = setTimeout(refresh, 500);
});
search.addEventListener("input", find);
search.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  matches.querySelector("button")?.click();
});
feedback.addEventListener("submit", async (event) => {
  if (event.submitter.value !== "send") return;
  event.preventDefault();
  const [{ comment }, trouble] = [event.target.elements, feedback.querySelector("[role=alert]")];
  const { sent, message } = await post(event.target.dataset.to, { comment: comment.value }).catch((error) => error);
  (sent ? said : trouble).textContent = message;
  trouble.hidden = Boolean(sent);
  if (sent) {
    event.target.reset();
    feedback.close();
  }
});
// A browser that restores the page may restore its answers too.
window.addEventListener("pageshow", (event) => event.persisted && commit());

showTab("why");
goTo(questions[0]);
