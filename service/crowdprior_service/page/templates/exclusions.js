// Who is excluded. The list of ids alone says so, and a browser keeps it after Back. A box adds or removes its id.

const idList = study.elements.pasted;
const clearedNotice = document.getElementById("cleared");

study.addEventListener("change", ({ target }) => {
  if (target.name !== "exclude") return;
  if (target.checked) addLine(idList, target.value);
  else idList.value = listedIds().filter((id) => !isSameId(id, target.value)).join("\n");
  dryRun();
});

study.addEventListener("change", ({ target }) => {
  if (target === idList || target.name === "exclude") clearedNotice.hidden = true;
});

// Split the list as pasted_ids in choices.py does.
function listedIds() {
  const known = new Set(all("[name=exclude]").map((box) => box.value));
  let parts = [idList.value];
  for (const separator of [/\n/, /[,;\t]/, /\s+/, /^["']|["']$/]) {
    parts = parts.flatMap((part) => (known.has(part) ? [part] : part.split(separator)));
    parts = parts.map((part) => part.trim());
  }
  return parts.filter(Boolean);
}

// A column of floats spells 7 as 7.0.
function isSameId(listed, id) {
  return listed === id || listed.replace(/^(\d+)\.0+$/, "$1") === id;
}

// Another study's p3 is someone else.
function clearExclusions() {
  const ids = idList.value.trim();
  if (!ids) return;
  idList.value = "";
  clearedNotice.hidden = false;
  clearedNotice.querySelector("button").onclick = () => {
    addLine(idList, ids);
    clearedNotice.hidden = true;
    idList.focus();
    dryRun();
  };
}
