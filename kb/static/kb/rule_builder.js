// The drop-downs only write the rule's text. The server reads it like any typed rule.
const choices = JSON.parse(document.getElementById("choices").textContent);
const [builder, conditions, joiner, effect, diagnosis, factor, message] =
  ["builder", "conditions", "joiner", "effect", "diagnosis", "factor", "message"].map((id) => document.getElementById(id));
const { text, reason } = builder.closest("form").elements;
const NUMBER_SIGNS = [["<", "is under"], ["<=", "is at most"], [">=", "is at least"], [">", "is over"], ["=", "is"], ["!=", "is not"]];
const CHOICE_SIGNS = NUMBER_SIGNS.slice(-2);

function select(label, options) {
  const element = Object.assign(document.createElement("select"), { ariaLabel: label });
  element.append(...options.map(([value, name]) => new Option(name, value)));
  return element;
}

function addCondition() {
  const row = Object.assign(document.createElement("div"), { className: "row" });
  const finding = select("Finding", [["", "a finding…"], ...choices.findings.map(({ word, name }) => [word, name])]);
  finding.addEventListener("input", () => {
    const chosen = choices.findings.find(({ word }) => word === finding.value);
    while (finding.nextSibling) finding.nextSibling.remove();
    if (!chosen) return;
    const value = chosen.answers.length
      ? select("Answer", chosen.answers)
      : Object.assign(document.createElement("input"), { type: "text", size: 6, inputMode: "decimal", ariaLabel: "Value" });
    row.append(select("Comparison", chosen.answers.length ? CHOICE_SIGNS : NUMBER_SIGNS), value);
    if (finding.matches(":hover")) value.focus();
  });
  row.append(finding);
  conditions.append(row);
  const count = conditions.children.length;
  joiner.hidden = count < 2;
  if (count > 2) joiner.append(new Option(`at least ${count - 1} of these hold`, count - 1));
  return finding;
}

function write() {
  diagnosis.hidden = effect.value === "flag";
  factor.hidden = effect.value !== "multiply";
  message.hidden = effect.value !== "flag";
  const tests = [...conditions.children].map((row) => [...row.children].map((part) => part.value).join(" ")).filter(Boolean);
  const condition = Number(joiner.value) ? `at least ${joiner.value} of (${tests.join(", ")})` : tests.join(` ${joiner.value} `);
  const then = {
    exclude: `exclude ${diagnosis.value}`,
    multiply: `multiply ${diagnosis.value} by ${factor.value}`,
    flag: `flag "${message.value.replaceAll('"', '""')}"`,
  };
  text.value = tests.length ? `if ${condition} then ${then[effect.value]}` : "";
}

diagnosis.append(...choices.diagnoses.map(([value, name]) => new Option(name, value)));
addCondition();
document.getElementById("add-condition").addEventListener("click", () => addCondition().focus());
builder.addEventListener("input", write);
// After a choice with the mouse, the next thing to type is ready. Arrow keys are left to browse the list.
diagnosis.addEventListener("change", () => diagnosis.matches(":hover") && (factor.hidden ? reason : factor).focus());
// Once the text is typed by hand, the drop-downs no longer say what it says.
text.addEventListener("input", () => (builder.hidden = text.value !== ""));
