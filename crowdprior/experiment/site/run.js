// A participant's way through the study: consent, instructions, the trials, and sending the file.
"use strict";

const main = document.querySelector("main");
const MOST_SIMULATED = 1000;

// Show a page of text. The promise gives the key of the button that was pressed.
function showPage(title, paragraphs, buttons = [], link = null) {
  return new Promise((resolve) => {
    const controls = buttons.map((key, index) => {
      const button = make("button", { class: index || link ? "cp-button lesser" : "cp-button" }, wording.say(key));
      // The second click of a double click was meant for the page before.
      button.addEventListener("click", ({ detail }) => detail < 2 && resolve(key));
      return button;
    });
    const top = make("div", { tabindex: -1 }, make("h1", {}, wording.say(title)), ...paragraphs.map((text) => make("p", {}, text)));
    main.replaceChildren(make("div", { class: "cp page" }, top, make("div", { class: "buttons" }, link, ...controls)));
    top.focus({ preventScroll: true });
    scrollTo(0, 0);
  });
}

function showProgress(trials, index) {
  const bar = document.querySelector("progress");
  const practiceCount = trials.filter(({ type }) => type === "practice").length;
  bar.max = trials.length - practiceCount;
  bar.value = Math.max(index - practiceCount, 0);
  const place = { number: wording.number(bar.value + 1), count: wording.number(bar.max) };
  document.getElementById("place").textContent = index < practiceCount ? wording.say("practice") : wording.say("progress", place);
  document.querySelector("header").hidden = index >= trials.length;
}

function visitorOf(query) {
  const given = (name) => (query[name] ?? "").replace(/\p{C}/gu, "").trim().slice(0, 100);
  const id = given("PROLIFIC_PID") || given("participant");
  // Prolific's placeholder, or JATOS's own Run button, shows that the lab is trying the study.
  const isPreview = "preview" in query || id.includes("{{") || (DESIGN.jatos && jatos.workerType === "Jatos");
  return { id, prolific_study: given("STUDY_ID"), prolific_session: given("SESSION_ID"), is_preview: isPreview };
}

// Give a list's number, from 0. A preview must not use up a host's turn.
async function chooseList(query, host, sessions) {
  if (DESIGN.lists === 1) return 0;
  if (/^[1-9]\d{0,8}$/.test(query.list)) return (query.list - 1) % DESIGN.lists;
  const counted = host && !sessions.visitor.is_preview ? await within(20, host.nextTurn()).catch(() => null) : null;
  return (Number.isInteger(counted) ? counted : sessions.nextTurn()) % DESIGN.lists;
}

function withList(session, list) {
  return { ...session, list: list + 1, trials: planTrials(list) };
}

// Run the trials that have no result yet, or simulate them in one of jsPsych's modes.
async function runTrials(session, keep, simulation = null) {
  main.replaceChildren();
  const jsPsych = initJsPsych({
    display_element: main,
    on_trial_start: () => showProgress(session.trials, session.results.length),
    on_trial_finish(data) {
      session.results.push(data);
      keep(session);
    },
  });
  const timeline = session.trials.slice(session.results.length).map(parametersOf);
  // Pictures are fetched ahead, so that they don't add to the response times.
  for (const { picture } of timeline) if (picture) new Image().src = picture;
  await (simulation ? jsPsych.simulate(timeline, simulation) : jsPsych.run(timeline));
  main.removeAttribute("tabindex");
  showProgress(session.trials, session.trials.length);
}

async function resumed(sessions) {
  const own = sessions.own();
  const unfinished = sessions.unfinished();
  if (own || !unfinished) return own;
  const answer = await showPage("resume_title", [wording.say("resume")], ["resume_yes", "resume_no"]);
  return answer === "resume_yes" ? unfinished : null;
}

// Give a new session, or nothing if the person does not consent.
async function begin(query, host, sessions) {
  const answer = await showPage("title", [wording.say("consent")], ["agree", "decline"]);
  if (answer === "decline") return null;
  main.inert = true;
  const list = await chooseList(query, host, sessions);
  main.inert = false;
  return withList(Sessions.blank(sessions.visitor), list);
}

// Get the file to the host, or else to the participant. Only then does the last page have the completion address.
async function handOver(session, host, sessions) {
  const file = `${session.is_preview ? "preview-" : ""}${session.session}.csv`;
  let action = host ? "try_again" : "save";
  if (session.outcome === "sent" || (session.outcome && !host)) action = null;
  while (action !== "next_person") {
    let error = null;
    if (action === "save") {
      download(file, csvOf([session]));
      session.outcome = "saved";
    } else if (action === "try_again") {
      showPage("sending_title", [wording.say("sending")]);
      error = await deliver(host, file, csvOf([session]));
      // The host has the answers now, and the next person at this computer should not.
      if (!error) Object.assign(session, { outcome: "sent", results: [], trials: [] });
    }
    sessions.keep(session);
    if (session.outcome === "sent" && host?.end) await within(20, host.end()).catch(() => null);
    if (error) console.error("The answers were not sent.", error);
    action = await (session.outcome ? showEnd(session, file, host, sessions.visitor) : showNotSent(error, session));
  }
}

function showNotSent(error, session) {
  // The host's own words help a lab that is trying its study, and would be in the wrong language for anyone else.
  const cause = session.is_preview ? [String(error.message ?? error)] : [];
  return showPage("not_sent_title", [wording.say("not_sent"), ...cause], ["save", "try_again"]);
}

function showEnd(session, file, host, visitor) {
  const wasSent = session.outcome === "sent";
  const buttons = wasSent ? [] : ["save"];
  if (!wasSent && host) buttons.push("try_again");
  if (!DESIGN.jatos && (visitor.is_preview || (!visitor.id && !DESIGN.completion))) buttons.push("next_person");
  const link = DESIGN.completion && make("a", { class: "cp-button", href: DESIGN.completion }, wording.say("complete"));
  return showPage("end_title", [wording.say("end"), wasSent ? wording.say("sent") : wording.say("saved", { file })], buttons, link);
}

// ?simulate=30 saves a file of 30 simulated people, and ?simulate=visual shows one at work. Nothing is sent.
async function simulate(wanted) {
  const count = Math.min(Math.max(parseInt(wanted) || 1, 1), MOST_SIMULATED);
  const sessions = [];
  for (let turn = 0; turn < count; turn++) {
    const session = withList(Sessions.blank({ id: `simulated-${turn + 1}`, is_preview: false }), turn % DESIGN.lists);
    await runTrials(session, () => {}, wanted === "visual" ? "visual" : "data-only");
    sessions.push(session);
  }
  while (true) {
    download("simulated.csv", csvOf(sessions));
    await showPage("end_title", [wording.say("saved", { file: "simulated.csv" })], ["save"]);
  }
}

async function runStudy(query, place, host) {
  if ("simulate" in query) return simulate(query.simulate);
  const sessions = new Sessions(place, visitorOf(query));
  document.getElementById("preview").hidden = !sessions.visitor.is_preview;
  let session = await resumed(sessions);
  while (true) {
    session ??= await begin(query, host, sessions);
    if (!session) return showPage("title", [wording.say("declined")]);
    sessions.keep(session);
    if (session.results.length < session.trials.length) {
      if (!session.results.length) await showPage("instructions_title", [wording.say("instructions")], ["start"]);
      await runTrials(session, (changed) => sessions.keep(changed));
    }
    await handOver(session, host, sessions);
    session = null;
  }
}

addStyle();
document.documentElement.dir = directionOf(wording.say("language"));
if (typeof initJsPsych === "undefined" || (DESIGN.jatos && typeof jatos === "undefined")) {
  showPage("title", [wording.say("not_loaded")]);
} else if (DESIGN.jatos) {
  jatos.onLoad(() => runStudy(jatos.urlQueryParameters ?? {}, jatos.studyId, new Jatos()));
} else {
  const query = Object.fromEntries(new URLSearchParams(location.search));
  runStudy(query, location.pathname.replace(/index\.html$/, ""), DESIGN.datapipe ? new DataPipe() : null);
}
