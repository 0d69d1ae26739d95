// A participant's session, kept in the browser so that a reload loses nothing. Several people may share a browser.
"use strict";

const SESSION_KEY = "crowdprior session ";

// A browser may refuse to store anything. The study then still runs, but cannot resume.
function orNothing(action) {
  try {
    return action();
  } catch {
    return null;
  }
}

class Sessions {
  // `place` tells this study from a copy at another address. `visitor` is who the address says has come.
  constructor(place, visitor) {
    this.visitor = visitor;
    this.study = `${DESIGN.id} ${place}`;
    this.prefix = `${SESSION_KEY}${this.study} ${JSON.stringify([visitor.id, visitor.prolific_study, visitor.is_preview])} `;
  }

  static blank({ id, ...visitor }) {
    const bytes = crypto.getRandomValues(new Uint8Array(6));
    // The letter keeps a spreadsheet from reading the id as a number.
    const session = "s" + Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    // `outcome` becomes "sent" or "saved".
    return { ...visitor, participant: id || session, session, started: new Date().toISOString(), trials: null, results: [], outcome: null };
  }

  // Give the sessions whose keys begin so, each after its key, the latest first.
  static under(prefix) {
    const keys = (orNothing(() => Object.keys(localStorage)) ?? []).filter((key) => key.startsWith(prefix));
    const entries = keys.map((key) => [key, JSON.parse(localStorage.getItem(key))]);
    return entries.sort(([, one], [, other]) => other.started.localeCompare(one.started));
  }

  stored() {
    return Sessions.under(this.prefix).map(([, session]) => session);
  }

  // Give the session that is surely this person's: that of their id, or with no id that of this tab.
  own() {
    const inThisTab = orNothing(() => sessionStorage.getItem(this.prefix));
    const hasOwnId = this.visitor.id && !this.visitor.is_preview;
    return this.stored().find(({ session }) => hasOwnId || session === inThisTab);
  }

  unfinished() {
    return this.stored().find(({ outcome }) => !outcome);
  }

  keep(session) {
    orNothing(() => sessionStorage.setItem(this.prefix, session.session));
    try {
      localStorage.setItem(this.prefix + session.session, JSON.stringify(session));
    } catch {
      // A lab's computer fills up in time. The oldest session whose file has been handed over makes room.
      const [key] = Sessions.under(SESSION_KEY).findLast(([, other]) => other.outcome && other.session !== session.session) ?? [];
      if (!key) return;
      localStorage.removeItem(key);
      this.keep(session);
    }
  }

  // With no host to count people, this browser takes the lists in turn, from one drawn at random.
  nextTurn() {
    const key = `crowdprior turn ${this.study}`;
    const turn = Number(orNothing(() => localStorage.getItem(key)) ?? Math.floor(Math.random() * DESIGN.lists));
    if (!this.visitor.is_preview) orNothing(() => localStorage.setItem(key, turn + 1));
    return turn;
  }
}
