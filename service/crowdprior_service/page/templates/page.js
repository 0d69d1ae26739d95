// Every page works without this. With it, a refused form stays as it was filled in, and progress moves without a reload.
const NO_ANSWER = "The service does not answer.";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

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

// How a form is sent and its answer shown. The upload page has ways of its own.
const PLAIN_FORM = {
  // Say why the form cannot be sent, if it cannot.
  objection: async () => null,
  body: (form) => new FormData(form),
  isInUse: () => false,
  // Show the page that came back, and give what is left to say under the form.
  show: (page) => page?.querySelector(".problem") ?? NO_ANSWER,
};

// One request at a time, and only the newest counts: each dry run reads the files anew.
function send(form, path, ways) {
  const turn = ++sent;
  const message = form.querySelector(".message");
  message.textContent = "Working…";
  form.ariaBusy = "true";
  underWay = underWay.then(async () => {
    if (turn !== sent) return;
    const objection = await ways.objection();
    const [reply, page] = objection ? [] : await ask(path, { method: "POST", body: ways.body(form) });
    if (reply?.redirected) location.assign(reply.url);
    while (turn === sent && ways.isInUse()) await pause(20);
    if (turn !== sent) return;
    message.replaceChildren(reply?.redirected ? "" : ways.show(page, objection));
    form.ariaBusy = "false";
  });
  return underWay;
}

// Whatever is still under way no longer counts.
function dropAnswers(form) {
  sent++;
  form.querySelector(".message").replaceChildren();
  form.ariaBusy = "false";
}

async function submit(event, ways) {
  const form = event.target;
  event.preventDefault();
  const here = location.pathname + location.search;
  await send(form, event.submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? here, ways);
  form.querySelector(".problem")?.scrollIntoView({ block: "nearest" });
}

document.addEventListener("submit", (event) => {
  if (event.target.method === "post" && !event.defaultPrevented) submit(event, PLAIN_FORM);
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

// Signing out. A browser keeps one password for a service, so a worthless one takes the token's place.
// Only XMLHttpRequest can give it one. Without this the link works too, but the browser asks for a password.

document.getElementById("sign-out")?.addEventListener("click", (event) => {
  event.preventDefault();
  const address = new URL("/sign-out", location.origin);
  const request = new XMLHttpRequest();
  request.open("GET", address, true, "signed-out", "-");
  request.onloadend = () => location.assign(address);
  request.send();
});

// A fit under way.

async function watch(state) {
  while (state?.querySelector("progress")) {
    await pause(500);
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
