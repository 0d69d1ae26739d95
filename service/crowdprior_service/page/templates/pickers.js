// The dry run's own controls: a refusal's fixes, the picker of each column's role, and those of the rows and participants to keep.

study.addEventListener("click", ({ target }) => {
  const fix = target.closest("button[data-set]");
  if (!fix) return;
  setOptions(fix.dataset.set);
  dryRun();
});

function applyPicker(picker) {
  picker.classList.remove("browsed");
  if (picker.dataset.name) {
    // With a name it is sent. The dry run then says which options follow from it.
    picker.name = picker.dataset.name;
  } else if (picker.value) {
    addLine(study.elements[picker.dataset.option], picker.value);
  }
  dryRun();
}

function addLine(field, line) {
  field.value = `${field.value.trimEnd()}\n${line}`.trim();
}

// In a closed picker, each arrow key or letter is a change. It counts only on Enter, or on leaving the picker.

let isKeyDown = false;
let indexBeforeBrowsing = 0;

function noteKey({ target }) {
  if (!target.matches(".picker")) return;
  if (!target.matches(".browsed")) indexBeforeBrowsing = target.selectedIndex;
  isKeyDown = true;
  setTimeout(() => (isKeyDown = false));
}

study.addEventListener("keypress", noteKey);

study.addEventListener("keydown", (event) => {
  const picker = event.target;
  if (event.key !== "Enter" && event.key !== "Escape" && event.key !== "Tab") return noteKey(event);
  isKeyDown = false;
  if (!picker.matches(".browsed")) return;
  if (event.key === "Enter") {
    event.preventDefault();
    applyPicker(picker);
  } else if (event.key === "Escape") {
    picker.selectedIndex = indexBeforeBrowsing;
    picker.classList.remove("browsed");
  }
});

study.addEventListener("change", ({ target }) => {
  if (!target.matches(".picker")) return;
  if (isKeyDown) target.classList.add("browsed");
  else applyPicker(target);
});

study.addEventListener("focusout", ({ target }) => {
  if (target.matches(".browsed")) applyPicker(target);
});
