const form = document.getElementById("answers");

function fillNormal(question) {
  const normal = question.dataset.normal;
  const number = question.querySelector("input.number");
  if (number) number.value ||= normal;
  else if (normal && !question.querySelector(":checked").value) {
    [...question.querySelectorAll("input")].find((input) => input.value === normal).checked = true;
  }
}

document.addEventListener("click", (event) => {
  const rest = event.target.dataset.rest;
  if (!rest) return;
  if (rest === "normal") form.querySelectorAll(".question").forEach(fillNormal);
  else form.elements.rest_not_asked.checked = true;
  form.dispatchEvent(new Event("input"));
});
