// A participant's session, kept in the browser so that a reload loses nothing. Several people may share a browser.
"use strict";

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
    this.study = `crowdprior ${DESIGN.id} ${place}`;
    this.prefix = `${this.study} ${JSON.stringify([visitor.id, visitor.prolific_study, visitor.is_preview])} `;
  }

  static blank({ id, ...visitor }) {
    const bytes = crypto.getRandomValues(new Uint8Array(6));
    // The letter keeps a spreadsheet from reading the id as a number.
    const session = "s" + Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    // `outcome` becomes "sent" or "saved".
    return { ...visitor, participant: id || session, session, started: new Date().toISOString(), trials: null, results: [], outcome: null };
  }

  // Give this visitor's sessions, the latest first.
  stored() {
    const keys = orNothing(() => Object.keys(localStorage)) ?? [];
    const sessions = keys.filter((key) => key.startsWith(this.prefix)).map((key) => JSON.parse(localStorage.getItem(key)));
    return sessions.sort((one, other) => other.started.localeCompare(one.started));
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
    orNothing(() => localStorage.setItem(this.prefix + session.session, JSON.stringify(session)));
    orNothing(() => sessionStorage.setItem(this.prefix, session.session));
  }

  // With no host to count people, this browser takes the lists in turn, from one drawn at random.
  nextTurn() {
    const key = `${this.study} turn`;
    const turn = Number(orNothing(() => localStorage.getItem(key)) ?? Math.floor(Math.random() * DESIGN.lists));
    if (!this.visitor.is_preview) orNothing(() => localStorage.setItem(key, turn + 1));
    return turn;
  }
}
