// The page works without this. With it, chosen files outlast a dry run, and progress moves without a reload.
const NO_ANSWER = "The service does not answer.";
const study = document.getElementById("study");
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// Give the reply and its page, or nothing. A relative address would inherit any password, which fetch refuses.
async function ask(path, options) {
  try {
    const reply = await fetch(new URL(path, location.origin), options);
    return [reply, new DOMParser().parseFromString(await reply.text(), "text/html")];
  } catch {
    return [];
  }
}

// Sending a form. What the user has typed, ticked and chosen stays where it is.

let sent = 0;
let underWay = Promise.resolve();

// One request at a time, and only the newest counts: each dry run reads the files anew.
function send(form, path) {
  const turn = ++sent;
  const message = form.querySelector(".message");
  const show = (...content) => {
    form.ariaBusy = "false";
    all("[inert]").forEach((part) => (part.inert = false));
    message.replaceChildren(...content);
  };
  message.textContent = "Working…";
  form.ariaBusy = "true";
  return (underWay = underWay.then(async () => {
    if (turn !== sent) return;
    const [reply, page] = await ask(path, { method: "POST", body: new FormData(form) });
    if (reply?.redirected) location.assign(reply.url);
    if (turn !== sent) return;
    if (!reply) return show(NO_ANSWER, form === study ? " Or a file has changed: then choose it again." : "");
    if (reply.redirected) return show();
    if (!page.getElementById("study")) return show(page.querySelector(".problem") ?? NO_ANSWER);
    show();
    showDryRun(page);
  }));
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  const here = location.pathname + location.search;
  await send(form, event.submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? here);
  form.querySelector(".problem")?.scrollIntoView({ block: "nearest" });
});

// The dry run, which follows every change to the study's form.

let focused = document.body;
study?.addEventListener("focusin", ({ target }) => (focused = target));

function showDryRun(page) {
  const opened = all("details[id][open]", study);
  const scrolled = all("[id].scroll", study).map((part) => [part.id, part.scrollTop]);
  all("[data-dry-run]").forEach((part) => part.replaceChildren(...page.getElementById(part.id).childNodes));
  opened.forEach(({ id }) => document.getElementById(id)?.setAttribute("open", ""));
  scrolled.forEach(([id, top]) => document.getElementById(id)?.scrollTo(0, top));
  if (!focused.isConnected) document.getElementById(focused.id || "reading")?.focus({ preventScroll: true });
}

function dryRun() {
  if (study.elements.responses.files.length) send(study, "/");
  else all("#reading, #ready").forEach((part) => part.replaceChildren());
}

function setOptions(control) {
  for (const [name, value] of Object.entries(JSON.parse(control.dataset.set))) study.elements[name].value = value;
  // The other controls were made for the options as they were.
  document.getElementById("reading").inert = true;
}

study?.addEventListener("change", ({ target }) => {
  if (target.matches(".show-all input")) return;
  if (target.selectedOptions?.[0].dataset.set) setOptions(target.selectedOptions[0]);
  history.replaceState(new FormData(study).getAll("exclude"), "");
  dryRun();
});

study?.addEventListener("click", ({ target }) => {
  if (!target.matches("button[data-set]")) return;
  setOptions(target);
  dryRun();
});

// After Back a browser restores the fields, but not the boxes of a dry run. Those who were ticked join the list of ids.
addEventListener("pageshow", ({ persisted }) => {
  if (!study || persisted) return;
  setTimeout(() => {
    const { pasted } = study.elements;
    pasted.value = [...new Set([...pasted.value.split("\n"), ...(history.state ?? [])])].join("\n").trim();
    dryRun();
  });
});

// Lines to paste.

document.addEventListener("click", async ({ target }) => {
  if (!target.matches(".line button")) return;
  const line = target.previousElementSibling;
  getSelection().selectAllChildren(line);
  // Browsers offer the clipboard only on localhost and over HTTPS.
  const copied = await navigator.clipboard?.writeText(line.textContent).then(() => true, () => false);
  target.textContent = copied || document.execCommand("copy") ? "Copied" : "Selected";
});

// A fit under way.

async function watch(state) {
  while (state?.querySelector("progress")) {
    await new Promise((resume) => setTimeout(resume, 500));
    const [reply, page] = await ask(`${location.pathname}/state`, { signal: AbortSignal.timeout(10_000) });
    if (!reply || reply.status >= 500) {
      state.querySelector("label").textContent = `${NO_ANSWER} The fit carries on when it is back, and so does this page.`;
      state.querySelector("progress").removeAttribute("value");
      continue;
    }
    const fresh = page.getElementById("state");
    if (fresh?.dataset.ended !== state.dataset.ended) return location.reload();
    state.replaceChildren(...fresh.childNodes);
  }
}

watch(document.getElementById("state"));
