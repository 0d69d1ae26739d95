// The page works without this. With it, chosen files outlast a dry run, and progress moves without a reload.
const here = (path) => new URL(path, location.origin);
const parsed = async (reply) => new DOMParser().parseFromString(await reply.text(), "text/html");

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.id !== "study") return;
  event.preventDefault();
  const outcome = document.getElementById("outcome");
  const path = event.submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const body = new FormData(form);
  outcome.textContent = "Reading the files…";
  try {
    const reply = await fetch(here(path), { method: "POST", body });
    if (reply.redirected) return location.assign(reply.url);
    outcome.replaceChildren(...(await parsed(reply)).getElementById("outcome").childNodes);
  } catch {
    outcome.textContent = "The files could not be sent. If one has changed, choose it again; else check that the service is running.";
  }
  outcome.focus();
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
