// The result panel. It shows the reply to the answers as they stand, or says that it does not.
import { form, showProblems } from "./questions.js";

export const result = document.getElementById("result");
const trouble = document.getElementById("trouble");
const glance = document.getElementById("glance");
let underWay = new AbortController();

export async function post(address, more = {}, signal) {
  const body = new URLSearchParams([...new FormData(form), ...Object.entries(more)].filter(([, value]) => value));
  const response = await fetch(address, { method: "POST", body, signal });
  if (response.redirected || response.status === 403) throw new Error("You have been logged out. Log in again in another tab, and reload.");
  if (!response.ok) throw new Error("The server did not answer. Change an answer to try again.");
  return response.json();
}

export function markStale() {
  underWay.abort();
  result.ariaBusy = "true";
}

export function showTab(name) {
  result.dataset.tab = name;
  for (const tab of result.querySelectorAll("button[data-tab]")) tab.ariaPressed = tab.dataset.tab === name;
}

function showTrouble(text) {
  trouble.textContent = text;
  trouble.hidden = !text;
  if (text) document.getElementById("spoken").textContent = "";
  result.hidden = Boolean(text);
  if (text) showGlance([text]);
}

// On a phone the panel is below the questions, so its news stays in view, with the labels that qualify it.
function showGlance(parts) {
  glance.replaceChildren(...parts);
  glance.hidden = false;
}

function show(html) {
  const scrolled = result.querySelector(".more").scrollTop;
  const focused = result.contains(document.activeElement) && document.activeElement.dataset.focus;
  result.innerHTML = html;
  showTab(result.dataset.tab);
  result.querySelector(".more").scrollTop = scrolled;
  if (focused) result.querySelector(`[data-focus="${focused}"]`)?.focus();
  const news = result.querySelectorAll(".flag, #first li:first-child");
  document.getElementById("spoken").textContent = [...news].map((part) => part.textContent).join(". ");
  const parts = result.querySelectorAll(".flag, #first li:first-child button > :not(.bar), h2 .tag, .more > .warn");
  showGlance([...parts].map((part) => part.cloneNode(true)));
}

export async function refresh() {
  markStale();
  const { signal } = (underWay = new AbortController());
  try {
    const { problems, html } = await post(form.action, {}, signal);
    if (signal.aborted) return;
    showProblems(problems);
    const names = Object.keys(problems).map((code) => document.getElementById(`name-${code}`).textContent);
    showTrouble(html ? "" : `No probabilities until this is corrected: ${names.join(", ")}.`);
    if (html) show(html);
    result.ariaBusy = html ? null : "true";
  } catch (error) {
    if (!signal.aborted) showTrouble(error instanceof TypeError ? "The server cannot be reached. Change an answer to try again." : error.message);
  }
}
