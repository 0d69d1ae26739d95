// The chosen files: a list in which each can be removed, or moved to another box.

const FILE_BOXES = { responses: "Responses", participants: "Groups", bins: "Bins" };
// A longer list starts closed, since each file is three stops for the Tab key.
const MOST_FILES_IN_SIGHT = 5;
// The service refuses a larger one anyway.
const LARGEST_FILE_CHECKED = 2 ** 28;
const chosenFiles = document.getElementById("chosen-files");
const filesIn = (box) => [...study.elements[box].files];
// Names alone would not do, since many studies have a responses.csv.
const identity = (file) => JSON.stringify([file.name, file.size, file.lastModified]);
let lastResponses = new Set();
// By file, of what it held at its first dry run.
const checksums = new Map();

function filesChanged() {
  checksums.clear();
  const responses = filesIn("responses").map(identity);
  if (responses.length) {
    const isOtherStudy = lastResponses.size && !responses.some((file) => lastResponses.has(file));
    if (isOtherStudy) {
      clearExclusions();
      study.elements.title.value = "";
    }
    lastResponses = new Set(responses);
  }
  listFiles();
  dryRun();
}

// Chromium says "cancel" when the same paths are chosen again, though it then sends what the files hold now.
function sameFilesChosen() {
  if (filesIn("responses").length) lastResponses.clear();
  filesChanged();
}

// Chromium will not read a file that changed on disk. Firefox would send what it holds now, in its old length.
async function changedFile() {
  for (const file of Object.keys(FILE_BOXES).flatMap(filesIn)) {
    if (file.size > LARGEST_FILE_CHECKED) continue;
    const content = await file.arrayBuffer().catch(() => null);
    if (content?.byteLength !== file.size) return file;
    const checksum = checksumOf(new Uint8Array(content));
    if (checksums.has(file) && checksums.get(file) !== checksum) return file;
    checksums.set(file, checksum);
  }
  return null;
}

// FNV-1a. The browser's own hashes are there only on localhost and over HTTPS.
function checksumOf(bytes) {
  let hash = 0x811c9dc5;
  for (let at = 0; at < bytes.length; at++) hash = Math.imul(hash ^ bytes[at], 0x01000193);
  return hash;
}

function listFiles() {
  const rows = Object.keys(FILE_BOXES).flatMap((box) => filesIn(box).map((file) => fileRow(file, box)));
  const list = chosenFiles.querySelector("ul");
  if (rows.length > MOST_FILES_IN_SIGHT && rows.length > list.children.length) chosenFiles.open = false;
  list.replaceChildren(...rows);
  chosenFiles.querySelector("summary").textContent = `Chosen files (${rows.length})`;
  chosenFiles.hidden = !rows.length;
}

function fileRow(file, box) {
  const row = document.createElement("li");
  const name = document.createElement("span");
  name.textContent = `${FILE_BOXES[box]}: ${file.name}`;
  row.append(name);
  for (const [other, label] of Object.entries(FILE_BOXES)) {
    if (other !== box) row.append(fileButton(`Move to ${label}`, file, () => moveFile(file, box, other)));
  }
  row.append(fileButton("Remove", file, () => removeFile(file, box)));
  return row;
}

function fileButton(words, file, act) {
  const button = document.createElement("button");
  button.type = "button";
  button.textContent = words;
  button.ariaLabel = `${words}: ${file.name}`;
  button.onclick = () => {
    act();
    filesChanged();
    const next = chosenFiles.hidden ? study.elements.responses : chosenFiles.querySelector("summary");
    next.focus();
  };
  return button;
}

function removeFile(file, box) {
  putFiles(box, filesIn(box).filter((other) => other !== file));
}

// Bins and Groups take one file each. If one is there already, the two change places.
function moveFile(file, from, to) {
  const present = filesIn(to);
  removeFile(file, from);
  if (study.elements[to].multiple) return putFiles(to, [...present, file]);
  putFiles(to, [file]);
  putFiles(from, [...filesIn(from), ...present]);
}

function putFiles(box, files) {
  const transfer = new DataTransfer();
  files.forEach((file) => transfer.items.add(file));
  study.elements[box].files = transfer.files;
}

for (const box of Object.keys(FILE_BOXES)) {
  study.elements[box].addEventListener("change", filesChanged);
  study.elements[box].addEventListener("cancel", sameFilesChosen);
}

// A reload starts afresh in every browser. After Back the fields are filled in again, a moment after this event.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) return;
  setTimeout(() => {
    if (performance.getEntriesByType("navigation")[0]?.type === "reload") study.reset();
    if (filesIn("responses").length) filesChanged();
    else listFiles();
  });
});
