// What every page needs beyond htmx.

// Pages may hold patients' answers, so htmx keeps no copy of them.
htmx.config.historyCacheSize = 0;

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

// A failed request must not leave the last answer standing as if it were current.
function showFailure(target, text) {
  const notice = Object.assign(document.createElement("p"), { className: "notice bad", role: "alert", textContent: text });
  target.replaceChildren(notice);
}
for (const name of ["htmx:responseError", "htmx:sendError"]) {
  document.addEventListener(name, (event) => showFailure(event.detail.target, "The server did not answer. Try again, or reload the page."));
}
document.addEventListener("htmx:beforeSwap", (event) => {
  if (!new URL(event.detail.xhr.responseURL).pathname.endsWith("/login/")) return;
  event.detail.shouldSwap = false;
  showFailure(event.detail.target, "You have been logged out. Log in again in another tab, and carry on here.");
});

// Part of a page that is waiting for the worker asks again until it has its answer.
document.addEventListener("htmx:afterSwap", (event) => {
  if (event.target.querySelector(":scope > [data-ask-again]")) setTimeout(() => htmx.trigger(event.target, "again"), 300);
});
