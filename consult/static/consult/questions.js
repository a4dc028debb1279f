// The questions: reading and setting answers, moving between them, and undoing.
export const form = document.getElementById("answers");
export const questions = [...form.querySelectorAll(".question")];
export const byCode = new Map(questions.map((question) => [question.dataset.code, question]));
const undoButton = document.getElementById("undo");

const control = (question) => question.querySelector("input.number, :checked");
const answerOf = (question) => control(question).value;
const state = () => [...questions.map(answerOf), form.elements.rest_not_asked.value];
const history = [state()];

export function setAnswer(question, value) {
  const number = question.querySelector("input.number");
  if (number) number.value = value;
  else [...question.querySelectorAll("input")].find((input) => input.value === value).checked = true;
}

// Whatever has been set since the last call is one step to undo.
export function commit() {
  if (String(state()) !== String(history.at(-1))) history.push(state());
  undoButton.disabled = history.length < 2;
  form.dispatchEvent(new Event("answered"));
}

export function undo() {
  commit();
  if (history.length < 2) return;
  const undone = history.pop();
  questions.forEach((question, at) => setAnswer(question, history.at(-1)[at]));
  form.elements.rest_not_asked.value = history.at(-1).at(-1);
  goTo(questions.find((question, at) => undone[at] !== answerOf(question)));
  commit();
}

export function clear() {
  for (const question of questions) setAnswer(question, "");
  form.elements.rest_not_asked.value = form.elements.focus.value = "";
  goTo(questions[0]);
  commit();
}

// A test is filled in only through its own section, since a blank one was probably not done.
export function restIsNormal(within) {
  const asked = within.querySelectorAll(within === form ? ".question:not([data-test])" : ".question");
  for (const question of asked) if (!answerOf(question)) setAnswer(question, question.dataset.normal);
  commit();
}

export function goTo(question) {
  if (!question) return;
  control(question).focus({ preventScroll: true });
  control(question).select?.();
  question.scrollIntoView({ block: "nearest" });
}

export function showProblems(problems) {
  for (const question of questions) {
    const problem = problems[question.dataset.code];
    question.querySelector(".problem")?.remove();
    question.querySelector("input.number")?.setAttribute("aria-invalid", Boolean(problem));
    if (problem) question.append(Object.assign(document.createElement("span"), { className: "problem bad", role: "alert", textContent: problem }));
  }
}
