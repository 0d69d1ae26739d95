// The dry run, which follows every change to the study's form.

const study = document.getElementById("study");

// A control that is replaced, or moves, between press and release loses its click. So a dry run waits for these.
const IN_USE = `:is(
  :is(a, button, input, summary, label:not(:has(select))):active,
  select:open,
  select.browsed
)`;

const STUDY_FORM = {
  async objection() {
    const file = await changedFile();
    return file && `${file.name} was changed or moved after you chose it. Choose the file again.`;
  },
  body() {
    const body = new FormData(study);
    // The boxes only show what the list of ids says.
    body.delete("exclude");
    return body;
  },
  isInUse: () => study.querySelector(IN_USE),
  show(page, objection) {
    if (page?.getElementById("study")) {
      setOptions(page.getElementById("marked").value);
      showDryRun(page);
      return "";
    }
    // The last dry run is no longer true.
    document.getElementById("ready").replaceChildren();
    const problem = page?.querySelector(".problem") ?? problemSaying(objection ?? NO_ANSWER);
    pointTo(problem);
    return problem;
  },
};

function dryRun() {
  if (study.elements.responses.files.length) return send(study, "/", STUDY_FORM);
  dropAnswers(study);
  all("[data-dry-run]").forEach((part) => part.replaceChildren());
  pointTo(null);
}

function setOptions(json) {
  for (const [name, value] of Object.entries(JSON.parse(json))) study.elements[name].value = value;
}

function problemSaying(text) {
  return Object.assign(document.createElement("p"), { className: "problem", textContent: text });
}

// Put a dry run in the place of the last. What was open, scrolled or focused stays so.
function showDryRun(page) {
  const focused = document.activeElement;
  const scrolled = all("[id].scroll", study).map((part) => [part.id, part.scrollTop]);
  for (const { id } of all("details[id][open]", study)) page.getElementById(id)?.setAttribute("open", "");
  for (const part of all("[data-dry-run]")) part.replaceChildren(...page.getElementById(part.id).childNodes);
  for (const [id, top] of scrolled) document.getElementById(id)?.scrollTo(0, top);
  if (!focused.isConnected) successorOf(focused).focus({ preventScroll: true });
  const problem = study.querySelector("[data-dry-run] .problem");
  // From there it is a short way, and the field stays in sight.
  if (focused.closest("#typed-bins")) problem?.scrollIntoView({ block: "nearest" });
  pointTo(problem);
}

function successorOf(control) {
  const successor = control.matches("summary")
    ? document.getElementById(control.parentElement.id)?.querySelector("summary")
    : document.getElementById(control.id);
  return successor ?? document.getElementById("reading");
}

study.addEventListener("submit", (event) => submit(event, STUDY_FORM));

// Files, pickers and boxes have more to do first, and start their dry runs themselves.
study.addEventListener("change", ({ target }) => {
  if (!target.matches(".show-all input, [type=file], .picker, [name=exclude]")) dryRun();
});

// An emptied option would vanish as you leave it, and move whatever you were about to click.
study.addEventListener("input", ({ target }) => target.closest(".field")?.classList.add("visited"));
study.addEventListener("change", ({ target }) => {
  if (target.matches(".show-all input")) all(".visited").forEach((field) => field.classList.remove("visited"));
});

// A refusal that is off the screen is told in a bar at its foot.

const refusalBar = document.getElementById("refused-elsewhere");
const refusalWatch = new IntersectionObserver((sightings) => (refusalBar.hidden = sightings.at(-1).isIntersecting));

function pointTo(problem) {
  refusalWatch.disconnect();
  refusalWatch.takeRecords();
  refusalBar.hidden = true;
  if (!problem) return;
  refusalBar.querySelector("span").textContent = (problem.querySelector("p") ?? problem).textContent;
  refusalBar.querySelector("button").onclick = () => {
    problem.tabIndex = -1;
    problem.focus();
  };
  refusalWatch.observe(problem);
}
