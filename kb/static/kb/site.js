// What every page needs beyond htmx.

// Going back is the browser's work: htmx would swap in a body whose scripts have not run.
htmx.config.history = false;

// A second click while a slow form is on its way would do the work twice.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.hasAttribute("data-once")) return;
  if (form.ariaBusy) event.preventDefault();
  form.ariaBusy = "true";
});
window.addEventListener("pageshow", () => {
  for (const form of document.querySelectorAll("[data-once]")) form.ariaBusy = null;
});

document.addEventListener("change", (event) => event.target.matches("[data-submits]") && event.target.form.submit());

// Unfold's one-key shortcuts would take a list's type-ahead, where "c" leaves the form. Its "?" dims the page for a
// box that only Django's staff users get.
document.addEventListener("keydown", (event) => {
  if (event.key === "?" || (event.target.matches("select") && event.key.length === 1)) event.stopPropagation();
});

// A failed request must not leave the last answer standing as if it were current.
function showFailure(target, text) {
  const notice = Object.assign(document.createElement("p"), { className: "notice bad", role: "alert", textContent: text });
  target.replaceChildren(notice);
}
const NO_ANSWER = "The server did not answer. Try again, or reload the page.";
const LOGGED_OUT = "You have been logged out. Log in again in another tab, and carry on here.";
document.addEventListener("htmx:error", ({ detail: { ctx } }) => ctx && showFailure(ctx.target, NO_ANSWER));
document.addEventListener("htmx:before:response", (event) => {
  const { target, response } = event.detail.ctx;
  const loggedOut = new URL(response.raw.url).pathname.endsWith("/login/");
  if (response.raw.ok && !loggedOut) return;
  event.preventDefault();
  showFailure(target, loggedOut ? LOGGED_OUT : NO_ANSWER);
});

// Part of a page that is waiting for the worker asks again until it has its answer.
document.addEventListener("htmx:after:settle", ({ target }) => {
  if (target.querySelector(":scope > [data-ask-again]")) setTimeout(() => htmx.trigger(target, "again"), 300);
});
