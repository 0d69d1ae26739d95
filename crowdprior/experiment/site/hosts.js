// Where a participant's file goes. A host has `send(name, text)` and `nextTurn()`, which counts participants.
"use strict";

const SECONDS_BETWEEN_TRIES = [1, 3, 8];
const pause = (seconds) => new Promise((resume) => setTimeout(resume, 1000 * seconds));

// A refusal that another try would only repeat.
class FinalRefusal extends Error {}

function within(seconds, promise) {
  const late = pause(seconds).then(() => Promise.reject(new Error("There was no answer in time.")));
  return Promise.race([promise, late]);
}

class DataPipe {
  // DataPipe has two names for this, the older with OSF_ before it.
  static ALREADY_THERE = /^(OSF_)?FILE_EXISTS$/;
  static FINAL = /^(DATA_COLLECTION_NOT_ACTIVE|SESSION_LIMIT_REACHED|INVALID_DATA|EXPERIMENT_NOT_FOUND|EXPERIMENT_FINALIZED)$/;

  async post(call, fields) {
    const body = JSON.stringify({ experimentID: DESIGN.datapipe, ...fields });
    const reply = await fetch(`${DESIGN.datapipe_url}/api/${call}/`, { method: "POST", headers: { "Content-Type": "application/json" }, body });
    return { status: reply.status, ...(await reply.json()) };
  }

  // Every try has the same name, which DataPipe takes only once. With 202 it has the file, and stores it later.
  async send(filename, data) {
    const { status, error } = await this.post("data", { filename, data });
    if (status === 201 || status === 202 || DataPipe.ALREADY_THERE.test(error)) return;
    throw DataPipe.FINAL.test(error) ? new FinalRefusal(error) : new Error(error ?? status);
  }

  async nextTurn() {
    const { condition } = await this.post("condition");
    return condition;
  }
}

class Jatos {
  // endStudy(data) would add to an earlier try's data, and end the study even if they did not arrive.
  async send(filename, data) {
    await jatos.submitResultData(data);
  }

  async end() {
    await jatos.endStudy(true, "finished", false);
  }

  // JATOS refuses a change to the batch's session if someone else's came first.
  async nextTurn() {
    for (let tries = 0; tries < 5; tries++) {
      const turn = jatos.batchSession.get("crowdprior_turn") ?? 0;
      try {
        await jatos.batchSession.set("crowdprior_turn", turn + 1);
        return turn;
      } catch {
        await pause(Math.random());
      }
    }
  }
}

// Give nothing once the file has arrived, and otherwise the last error.
async function deliver(host, name, text) {
  for (const seconds of [...SECONDS_BETWEEN_TRIES, null]) {
    try {
      await within(60, host.send(name, text));
      return null;
    } catch (error) {
      if (seconds === null || error instanceof FinalRefusal) return error ?? new Error();
      await pause(seconds);
    }
  }
}

function download(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  link.download = name;
  link.click();
}
