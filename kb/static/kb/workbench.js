// The workbench: filtering, sorting, and the editor that opens under a weight.
const current = document.getElementById("current");
const filter = document.getElementById("filter");
const byStrength = document.getElementById("by-strength");

function strength(group) {
  return Math.max(...[group, ...group.rows].map((part) => Number(part.dataset.strength ?? 0)));
}

function arrange() {
  if (!filter) return;
  const words = filter.value.toLowerCase().split(/\s+/);
  const groups = [...current.querySelectorAll("tbody[data-words]")];
  groups.forEach((group, place) => {
    group.dataset.place ??= place;
    group.hidden = !words.every((word) => group.dataset.words.toLowerCase().includes(word));
  });
  const rank = (group) => (byStrength.checked ? -strength(group) : Number(group.dataset.place));
  const sorted = groups.toSorted((a, b) => rank(a) - rank(b));
  if (sorted.some((group, place) => group !== groups[place])) groups[0].parentNode.append(...sorted);
}

function closeEditor() {
  const open = current.querySelector(".opened");
  open?.opener.focus();
  open?.remove();
}

async function openEditor(button) {
  closeEditor();
  const row = button.closest("tr");
  const holder = document.createElement(row ? "tr" : "div");
  const target = row ? holder.insertCell() : holder;
  Object.assign(holder, { className: "opened", opener: button });
  if (row) {
    target.colSpan = [...row.cells].reduce((sum, cell) => sum + cell.colSpan, 0);
    // A wide table scrolls sideways, and the editor must stay within what can be seen.
    target.style.setProperty("--visible", `${row.closest(".scroll").clientWidth - 34}px`);
    row.after(holder);
  } else button.closest("[data-opens-below]").append(holder);
  const { finding = "", answer = "" } = button.closest("[data-finding]")?.dataset ?? {};
  const cell = new URLSearchParams({ finding, answer, diagnosis: button.dataset.diagnosis });
  await htmx.ajax("GET", `${current.dataset.editor}?${cell}`, { source: target, target });
  holder.querySelector("input[type=text]")?.focus({ preventScroll: true });
  holder.scrollIntoView({ block: "nearest" });
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button?.matches("[data-diagnosis]")) openEditor(button);
  if (button?.matches("[data-close]")) closeEditor();
  if (button?.matches("[data-add-row]")) {
    const last = [...button.form.querySelectorAll("[data-repeats]")].at(-1);
    last.after(last.cloneNode(true));
    for (const input of last.nextElementSibling.children) input.value = "";
    last.nextElementSibling.firstElementChild.focus();
  }
});
document.addEventListener("keydown", (event) => event.key === "Escape" && closeEditor());
document.addEventListener("change", (event) => {
  if (event.target.matches("[data-go]") && event.target.value) location = event.target.value;
});
document.addEventListener("input", (event) => {
  if (event.target === filter || event.target === byStrength) arrange();
  const preview = event.target.closest(".editor")?.querySelector(".preview");
  if (preview && !["reason", "source"].includes(event.target.name)) htmx.trigger(preview, "again");
});

document.addEventListener("saved", async () => {
  const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  const fresh = page.getElementById("current");
  if (!fresh) return location.reload();
  const { scrollTop, scrollLeft } = current.querySelector(".scroll") ?? {};
  current.replaceChildren(...fresh.children);
  htmx.process(current);
  arrange();
  current.querySelector(".scroll")?.scrollTo(scrollLeft, scrollTop);
});
