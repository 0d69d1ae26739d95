// From the design to one participant's trials, and from their answers to a file.
"use strict";

const { make, fill, shuffled, addStyle, directionOf, Wording, ANSWER_COLUMNS } = jsPsychCrowdprior.tools;
const wording = new Wording({ words: DESIGN.words, unit: "" });
const CHECK_OPTIONS = [1, 2, 3, 4, 5, 6];

// Lists go through the pools in turn. Each round takes the next few of a pool's items, so all are seen equally often.
function itemsOfList(list) {
  const pool = DESIGN.pools[list % DESIGN.pools.length];
  const round = Math.floor(list / DESIGN.pools.length);
  const count = DESIGN.items_each ?? pool.length;
  return Array.from({ length: count }, (_, index) => pool[(round * count + index) % pool.length]).flat();
}

// A trial's `type` is the file's trial_type. Only the type "crowdprior" is fitted.
function planTrials(list) {
  const asked = itemsOfList(list).flatMap((row) => Object.keys(DESIGN.items[row].questions).map((task) => ({ type: "crowdprior", row, task })));
  const tasks = new Set(asked.map(({ task }) => task));
  const practice = Object.keys(DESIGN.practice).filter((task) => tasks.has(task)).map((task) => ({ type: "practice", task }));
  const trials = shuffled(asked);
  const questionCount = trials.length;
  // One check in each equal stretch of the trials, the last first so that the places stay right.
  for (let check = DESIGN.attention_checks - 1; check >= 0; check--) {
    const place = Math.ceil(((check + Math.random()) * questionCount) / DESIGN.attention_checks);
    trials.splice(place, 0, { type: "attention check", task: "choice", right: shuffled(CHECK_OPTIONS)[0] });
  }
  // Nobody meets a name again until all have been used.
  const names = shuffled(DESIGN.names);
  return [...practice, ...trials].map((trial, index) => ({ ...trial, name: names[index % names.length] }));
}

function parametersOf({ type, row, task, right, name }) {
  const shared = { type: jsPsychCrowdprior, task, names: [name], words: DESIGN.words, levels: DESIGN.levels };
  if (type === "practice") return { ...shared, ...DESIGN.practice[task] };
  if (type === "attention check") {
    const question = wording.say("check_question", { number: wording.number(right) });
    const texts = { context: wording.say("check_context"), question, help: wording.say("check_help") };
    return { ...shared, ...texts, item: type, points: CHECK_OPTIONS, simulation_options: { data: { bin: [right] } } };
  }
  const { questions, ...item } = DESIGN.items[row];
  return { ...shared, ...item, question: questions[task], pairs: DESIGN.pairs };
}

// The file has a row for each value. It holds nothing about the browser.

const FILE_COLUMNS = [
  "participant", "item", ...DESIGN.factors.map((factor) => `factor:${factor}`), "task", ...ANSWER_COLUMNS, "rt", "trial_type", "trial_index",
  "drawn_name", "passed", "checks_failed", "list", "session", "started", "prolific_study", "prolific_session", "is_preview", "is_simulated", "bins",
];

function rowsOf(session) {
  let failures = 0;
  return session.results.flatMap((result, index) => {
    const trial = session.trials[index];
    const shared = { ...session, ...result, trial_type: trial.type, trial_index: index + 1 };
    if (trial.type === "attention check") {
      shared.passed = result.bin[0] === trial.right;
      failures += shared.passed ? 0 : 1;
      shared.checks_failed = failures;
    }
    return result.value.map((_, place) => {
      const answer = Object.fromEntries(ANSWER_COLUMNS.map((column) => [column, result[column][place]]));
      return { ...shared, ...answer, bins: place === 0 ? JSON.stringify(result.bins) : null };
    });
  });
}

function csvCell(value) {
  // The apostrophe keeps a spreadsheet from running text as a formula. Reading the file removes it.
  const isLikeFormula = typeof value === "string" && /^'*[=+\-@\t\r]/.test(value);
  const text = (isLikeFormula ? "'" : "") + (value ?? "");
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function csvOf(sessions) {
  const rows = sessions.flatMap(rowsOf).map((row) => FILE_COLUMNS.map((column) => row[column]));
  return [FILE_COLUMNS, ...rows].map((cells) => cells.map(csvCell).join(",") + "\n").join("");
}
