// The page works without this. With it, chosen files outlast a dry run, and progress moves without a reload.
const here = (path) => new URL(path, location.origin);
const parsed = async (reply) => new DOMParser().parseFromString(await reply.text(), "text/html");

const [study, message, outcome] = ["study", "message", "outcome"].map((id) => document.getElementById(id));

// A refusal leaves the dry run in place, so that the participants ticked in it stay ticked.
async function send(path) {
  const reply = await fetch(here(path), { method: "POST", body: new FormData(study) });
  message.replaceChildren();
  if (reply.redirected) return location.assign(reply.url);
  const shown = reply.ok ? outcome : message;
  shown.replaceChildren(...(await parsed(reply)).getElementById(shown.id).childNodes);
  shown.focus();
}

study?.addEventListener("submit", (event) => {
  event.preventDefault();
  message.textContent = "Reading the files…";
  send(event.submitter?.getAttribute("formaction") ?? study.getAttribute("action")).catch(() => {
    message.textContent = "The files could not be sent. If one has changed, choose it again; else see if the service runs.";
  });
});

study?.addEventListener("change", ({ target }) => {
  if (target.type === "file") [message, outcome].forEach((part) => part.replaceChildren());
});

document.addEventListener("click", async ({ target }) => {
  if (!target.matches(".line button")) return;
  const line = target.previousElementSibling;
  getSelection().selectAllChildren(line);
  // Browsers offer the clipboard only on localhost and over HTTPS.
  const copied = await navigator.clipboard?.writeText(line.textContent).then(() => true, () => false);
  target.textContent = copied || document.execCommand("copy") ? "Copied" : "Selected";
});

async function watch() {
  const main = document.querySelector("main");
  while (main.querySelector("progress")) {
    await new Promise((resume) => setTimeout(resume, 700));
    const fresh = await fetch(here(location.pathname)).then((reply) => reply.status < 500 && parsed(reply), () => null);
    if (!fresh) continue;
    main.replaceChildren(...fresh.querySelector("main").childNodes);
    if (!main.querySelector("progress")) main.focus();
  }
}

watch();
