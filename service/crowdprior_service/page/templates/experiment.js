
// The experiment's form. Its previews are the plugin's own trials.
{
  const form = document.getElementById("experiment");
  const message = form.querySelector(".message");
  const taskButtons = [...document.querySelectorAll("#preview [role=group] button")];
  const recorded = document.getElementById("recorded");
  const trials = () => JSON.parse(document.getElementById("outcome").dataset.trials);

  function showTask(task) {
    const trial = trials()[task];
    for (const button of taskButtons) button.ariaPressed = button.value === task;
    recorded.textContent = trial.item === "practice" ? "No item has this task yet, so this is its practice trial." : "";
    jsPsychCrowdprior.show(document.getElementById("screen"), trial, ({ task, value, bin }) => {
      const given = value[0] === null ? `bins ${bin.join(", ")}` : value.join(", ");
      recorded.textContent = `A participant would go on now, and the file would have: ${task}, ${given}.`;
    });
  }

  // Show what the form would make, or why it is refused. Either way it stays as it was filled in.
  async function check() {
    message.textContent = "Working…";
    const [reply, page] = await ask("/experiment/preview", { method: "POST", body: new FormData(form) });
    message.replaceChildren(reply?.ok ? "" : (page?.querySelector(".problem") ?? NO_ANSWER));
    if (!reply?.ok) return false;
    document.getElementById("outcome").replaceWith(page.getElementById("outcome"));
    showTask(Object.values(trials()).find(({ item }) => item !== "practice")?.task ?? "slider");
    return true;
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const isReady = await check();
    if (isReady && event.submitter?.matches(".main")) form.submit();
    (isReady ? document.getElementById("preview") : message).scrollIntoView({ block: "nearest" });
  });
  for (const button of taskButtons) button.addEventListener("click", () => showTask(button.value));
  showTask("slider");
}
