// A jsPsych 8 plugin that asks what someone believes: with sliders, a number, comparisons, a choice, quantiles or a
// probability. `crowdprior fit` reads its data with no options. All text is shown as text, never as HTML.
var jsPsychCrowdprior = (function () {
  "use strict";

  // The parameter `words` replaces any of these. Keep this JSON, since `crowdprior experiment` reads it.
  const WORDS = {
    "language": "en",
    "next": "Next",
    "interval": "{lower} to {upper}",
    "lowest_interval": "less than {upper}",
    "highest_interval": "{lower} or more",
    "with_unit": "{number} {unit}",
    "with_currency": "{unit}{number}",
    "picture": "A picture for this question",
    "picture_missing": "The picture has not loaded. Check your connection, and try again.",
    "slider_help": "Rate how likely each answer is. Drag across the sliders, or set them one by one.",
    "slider_scroll": "To scroll, swipe on the labels.",
    "slider_low": "impossible",
    "slider_high": "extremely likely",
    "slider_unset": "not set",
    "slider_incomplete": "Please set every slider, also those that you find impossible. Not yet set: {count}.",
    "slider_all_zero": "One of the answers must be possible. Please raise at least one slider.",
    "number_help": "Give your best guess.",
    "number_understood": "Understood as {number}.",
    "number_unclear": "Please type one number, in digits.",
    "number_too_low": "The answer cannot be less than {lower}.",
    "number_too_high": "The answer cannot be more than {upper}.",
    "number_not_listed": "The answer must be one of these: {points}.",
    "comparison_help": "In each pair, choose the answer that is more likely.",
    "comparison_pair": "Pair {number} of {count}",
    "comparison_incomplete": "Please choose one answer in every pair.",
    "choice_help": "Choose the most likely answer.",
    "choice_incomplete": "Please choose an answer.",
    "quantile_help": "Complete each sentence with a number. Each must be higher than the one before.",
    "quantile_level": "There is a {percent} chance that it is less than",
    "quantile_not_rising": "Each number must be higher than the one before.",
    "probability_help": "Set the slider to show how likely this is.",
    "probability_low": "impossible",
    "probability_high": "certain",
    "probability_incomplete": "Please set the slider."
  };

  const STYLE = `
.cp { --ink: #1c1e21; --faint: #585e66; --blue: #00609a; --pale: #e9eef3; --line: #7a818a; --alert: #a84300;
  width: 100%; max-width: 58rem; margin: 0 auto; color: var(--ink); line-height: 1.45; text-align: start; overflow-wrap: break-word;
  -webkit-tap-highlight-color: transparent; }
.jspsych-content:has(> .cp) { box-sizing: border-box; width: 100%; padding: 1rem; }
.cp, .cp * { box-sizing: border-box; }
.cp p { margin: .5em 0; white-space: pre-line; }
.cp h1 { margin: .4em 0 .2em; font-size: 1.25em; line-height: 1.3; white-space: pre-line; }
.cp img { display: block; max-width: 100%; max-height: 40vh; margin: .75em 0; }
.cp [tabindex="-1"] { outline: none; }
.cp :is(button, a, input):focus-visible, .cp-slider:has(:focus-visible), .cp-option:has(:focus-visible) { outline: 3px solid #b87400; outline-offset: 1px; }
.cp .cp-help { margin: 0 0 1em; color: var(--faint); font-size: .9em; }
.cp .cp-problem { margin: .75em 0; min-height: 1.45em; color: var(--alert); font-weight: 600; }
.cp .cp-button { display: inline-block; min-width: 8em; padding: .6em 1.4em; border: 1px solid var(--blue); border-radius: 6px;
  background: var(--blue); color: #fff; font: inherit; font-weight: 600; text-align: center; text-decoration: none; cursor: pointer; }

/* Sliders lie in rows. Only their tracks take a drag, so a finger on the labels still scrolls. */
.cp-sliders { --labels: min(38%, 16em, var(--letters) * .62em + .5em); --row: clamp(18px, (100vh - 270px) / var(--count), 40px);
  font-size: min(.85em, var(--row) * .72); line-height: 1.15; -webkit-user-select: none; user-select: none; }
.cp-axes { position: sticky; top: 0; z-index: 1; display: grid; grid-template-columns: var(--labels) 1fr; align-items: end;
  padding: .3em 0; background: #fff; color: var(--faint); }
.cp-unit { padding-inline-end: .3em; font-weight: 600; text-align: end; }
.cp-ends { display: flex; justify-content: space-between; gap: .75em; padding: 0 8px; }
.cp-ends :last-child { text-align: end; }
.cp-slider { display: grid; grid-template-columns: var(--labels) 1fr; min-height: var(--row); border-radius: 4px; }
.cp-label { align-self: center; min-width: 0; padding-inline-end: .3em; text-align: end; }
.cp-lane { position: relative; padding: 2px 14px; cursor: pointer; touch-action: none; }
.cp-lane input { position: absolute; inset: 0; width: 100%; height: 100%; margin: 0; opacity: 0; pointer-events: none; }
.cp-track { display: flex; height: 100%; border-radius: 3px; background: var(--pale) linear-gradient(#a5aeb8, #a5aeb8) center / 100% 2px no-repeat; }
.cp-bar { display: none; flex: 0 0 calc(var(--value) * 1%); position: relative; background: #86b7da; }
.cp-bar::after { content: ""; position: absolute; inset: -1px; inset-inline: auto -4px; width: 8px; border-radius: 4px; background: var(--blue); }
.cp-set .cp-bar { display: block; }
.cp-checked .cp-slider:not(.cp-set) .cp-track { background-color: #fdf4ec; box-shadow: inset 0 0 0 2px var(--alert); }
.cp-for-touch { display: none; }
@media (pointer: coarse) { .cp .cp-for-touch { display: block; margin: -1em 0 .5em; } }
.cp-single { --labels: 0px; --row: 44px; }
.cp-readout { display: block; min-height: 1.5em; font-size: 1.4em; font-weight: 600; text-align: center; }

/* Where there is room, a number line's sliders stand upright, as a histogram does. */
.cp-upright { --height: clamp(180px, 40vh, 300px); display: grid; grid-template-columns: min-content minmax(0, calc(var(--count) * 6em)); font-size: .8em; }
.cp-upright .cp-axes { display: contents; }
.cp-upright .cp-ends { grid-area: 1 / 1; flex-direction: column-reverse; height: var(--height); padding: 8px 0; padding-inline-end: .4em; text-align: end; }
.cp-upright .cp-row { grid-area: 1 / 2; display: flex; }
.cp-upright .cp-slider { display: flex; flex: 1 1 0; flex-direction: column-reverse; justify-content: flex-end; min-width: 0; }
.cp-upright .cp-label { width: min-content; padding: 0; text-align: center; }
.cp-upright .cp-lane { height: var(--height); padding: 14px 3px; }
.cp-upright .cp-track { flex-direction: column-reverse; background-size: 2px 100%; }
.cp-upright .cp-bar::after { inset: -4px -1px auto; width: auto; height: 8px; }
.cp-upright .cp-unit { grid-area: 2 / 2; margin-top: .5em; text-align: center; }

.cp fieldset { min-width: 0; margin: 0 0 .6em; padding: 0; border: 0; }
.cp legend { padding: 0 0 .15em; color: var(--faint); font-size: .8em; }
.cp-options { display: grid; gap: .4em; max-width: 36em; }
.cp-pair .cp-options { grid-template-columns: 1fr 1fr; }
.cp-option { display: flex; gap: .5em; align-items: center; min-height: 44px; padding: .3em .6em; border: 1px solid var(--line); border-radius: 6px; cursor: pointer; }
.cp-option input { flex: none; margin: 0; accent-color: var(--blue); }
.cp .cp-option input:focus-visible { outline: none; }
.cp-option:has(:checked) { border-color: var(--blue); background: #e3f0f9; box-shadow: inset 0 0 0 1px var(--blue); }
.cp-field > label { display: block; margin-bottom: .2em; }
.cp .cp-field input[type=text] { width: 9em; margin-inline-end: .5em; padding: .45em .6em; border: 1px solid var(--line); border-radius: 6px; font: inherit; }
.cp .cp-field input[aria-invalid=true] { border-color: var(--alert); box-shadow: inset 0 0 0 1px var(--alert); }
.cp .cp-echo { min-height: 1.45em; margin: .3em 0 .8em; color: var(--faint); font-size: .9em; }
@media (forced-colors: active) { .cp-track { border: 1px solid; } .cp-bar, .cp-bar::after { forced-color-adjust: none; } }
`;

  // Small tools.

  function make(tag, attributes = {}, ...children) {
    const element = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children.filter(Boolean));
    return element;
  }

  let idsGiven = 0;
  const newId = () => `cp-${++idsGiven}`;
  const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
  const randomOf = (list) => list[Math.floor(Math.random() * list.length)];
  const fill = (text, values) => text.replace(/\{(\w+)\}/g, (whole, key) => (Object.hasOwn(values, key) ? values[key] : whole));

  // In letters. Those of Chinese, Japanese and Korean are twice as wide.
  const widthOf = (text) => text.replace(/[\u2e80-\ud7af]/g, "ww").length;

  function shuffled(list) {
    const keyed = list.map((entry) => [Math.random(), entry]);
    return keyed.sort((one, other) => one[0] - other[0]).map(([, entry]) => entry);
  }

  function directionOf(language) {
    const script = new Intl.Locale(language).maximize().script;
    return ["Adlm", "Arab", "Hebr", "Nkoo", "Rohg", "Syrc", "Thaa"].includes(script) ? "rtl" : "ltr";
  }

  // Bins. A bound of null is an open end.

  function binsOf({ edges, points, labels }) {
    const bounds = edges?.map((edge) => (Number.isFinite(edge) ? edge : null));
    const labelled = (bin, index) => ({ ...bin, label: labels?.[index] });
    // Two edges make no bins. They only give a number its range.
    if (bounds?.length > 2) return bounds.slice(1).map((upper, index) => labelled({ lower: bounds[index], upper }, index));
    if (points) return points.map((point, index) => labelled({ lower: point, upper: point }, index));
    return (labels ?? []).map((label) => ({ label }));
  }

  function rangeOf({ edges, points }) {
    const bounds = edges ?? points ?? [null];
    return [bounds[0] ?? -Infinity, bounds.at(-1) ?? Infinity];
  }

  // On 15 bins these are the pairs of Franke et al. (2016): 1 and 2, 2 and 6, 6 and 11, 11 and 14, 14 and 15.
  function usualPairs(count, hasOrder) {
    const inner = [5 / 14, 10 / 14].map((share) => 1 + Math.round(share * (count - 1)));
    const alongTheScale = [...new Set([1, 2, ...inner, count - 1, count])].sort((one, other) => one - other);
    const atRandom = shuffled(Array.from({ length: count }, (_, index) => index + 1)).slice(0, 6);
    const chain = hasOrder ? alongTheScale : atRandom;
    return chain.slice(1).map((bin, index) => [chain[index], bin]);
  }

  // The item as a bins file would have it, column by column.
  function binsTable(trial) {
    if (trial.task === "probability") return { label: ["no", "yes"], lower: [0, 1], upper: [0, 1] };
    const bins = binsOf(trial);
    const column = (cell) => (bins.length ? bins.map((bin) => cell(bin) ?? null) : [null]);
    const table = { label: column((bin) => bin.label), unit: trial.unit };
    if (!trial.edges && !trial.points) return { ...table, scale: trial.scale };
    const reach = column((bin) => (bin.lower === null ? trial.lowest : bin.upper === null ? trial.highest : null));
    return { ...table, lower: column((bin) => bin.lower), upper: column((bin) => bin.upper), reach };
  }

  // Words and numbers in the study's language.

  class Wording {
    constructor({ words, unit }) {
      this.words = { ...WORDS, ...words };
      this.unit = unit;
      this.isCurrency = /^[A-Z]{0,2}\p{Sc}$/u.test(unit);
      this.format = new Intl.NumberFormat(this.words.language, { maximumSignificantDigits: 15 });
    }

    say(key, values = {}) {
      return fill(this.words[key], values);
    }

    // Thousands are parted by a space, which nobody takes for a decimal mark. A year stays whole.
    number(value) {
      const gap = Math.abs(value) < 10000 ? "" : "\u202f";
      return this.format.formatToParts(value).map((part) => (part.type === "group" ? gap : part.value)).join("");
    }

    amount(value) {
      const number = this.number(value);
      return this.unit ? this.say(this.isCurrency ? "with_currency" : "with_unit", { number, unit: this.unit }) : number;
    }

    percent(share) {
      return new Intl.NumberFormat(this.words.language, { style: "percent", maximumFractionDigits: 4 }).format(share);
    }

    bin({ label, lower, upper }, withUnit = true) {
      const last = (value) => (withUnit ? this.amount(value) : this.number(value));
      if (label) return label;
      if (lower === null) return this.say("lowest_interval", { upper: last(upper) });
      if (upper === null) return this.say("highest_interval", { lower: last(lower) });
      if (lower === upper) return last(lower);
      return this.say("interval", { lower: this.isCurrency ? last(lower) : this.number(lower), upper: last(upper) });
    }

    // Give a typed number, or NaN. 12,5 and 12.5 are the same; only for the likes of 1,200 does the language decide.
    parse(typed) {
      const plain = (text) => text.normalize("NFKC").toLowerCase().replace(/\p{Cf}/gu, "").trim();
      const text = withAsciiMarks(plain(typed).replace(plain(this.unit), "").trim());
      const withPoint = readWithPoint(text);
      const withComma = readWithPoint(text.replace(/[.,]/g, (mark) => (mark === "." ? "," : ".")));
      const usesComma = this.format.formatToParts(1.5).some((part) => part.value === ",");
      const [usual, other] = usesComma ? [withComma, withPoint] : [withPoint, withComma];
      return Number.isNaN(usual) ? other : usual;
    }
  }

  function withAsciiMarks(text) {
    const marks = { "−": "-", "–": "-", "’": "'", "٫": ".", "٬": " ", "،": ",", "。": "." };
    return text.replace(/\p{Nd}/gu, digitValue).replace(/./g, (mark) => marks[mark] ?? mark);
  }

  // Unicode has each script's digits in a run from 0 to 9.
  function digitValue(digit) {
    let before = 0;
    while (/\p{Nd}/u.test(String.fromCodePoint(digit.codePointAt(0) - before - 1))) before++;
    return before % 10;
  }

  function readWithPoint(text) {
    // Groups of two are India's lakhs and crores.
    const isNumber = /^[-+]?(\d*|[1-9]\d{0,2}([,' ]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?$/.test(text);
    const digitCount = text.replace(/\D/g, "").length;
    // Adding 0 turns -0 into 0.
    return isNumber && digitCount > 0 && digitCount <= 15 ? Number(text.replace(/[,' ]/g, "")) + 0 : NaN;
  }

  // Sliders from 0 to 100, none with a value at first. Each hides a native one, for keyboards and screen readers.

  class SliderBank {
    // `spoken` are the labels for a screen reader, `unset` and `describe(value)` what it says of a slider.
    constructor({ labels, spoken, unit = "", ends, unset, describe }) {
      this.values = labels.map(() => null);
      this.describe = describe;
      this.inputs = spoken.map((name) => make("input", { type: "range", min: 0, max: 100, value: 0, "aria-label": name, "aria-valuetext": unset }));
      this.tracks = labels.map(() => make("div", { class: "cp-track" }, make("div", { class: "cp-bar" })));
      this.sliders = labels.map((label, index) => {
        const lane = make("div", { class: "cp-lane" }, this.tracks[index], this.inputs[index]);
        return make("div", { class: "cp-slider" }, make("span", { class: "cp-label", "aria-hidden": true }, label), lane);
      });
      const row = make("div", { class: "cp-row" }, ...this.sliders);
      const scale = make("div", { class: "cp-ends" }, ...ends.map((end) => make("span", {}, end)));
      const axes = make("div", { class: "cp-axes" }, make("div", { class: "cp-unit", "aria-hidden": true }, unit), scale);
      this.element = make("div", { class: "cp-sliders" }, axes, row);
      this.element.style.setProperty("--count", labels.length);
      this.element.style.setProperty("--letters", Math.max(...[unit, ...labels].map(widthOf)));
      this.inputs.forEach((input, index) => this.listenToKeys(input, index));
      this.listenToPointer(row);
    }

    set(index, value) {
      this.values[index] = Math.round(clamp(value, 0, 100));
      this.inputs[index].value = this.values[index];
      this.inputs[index].setAttribute("aria-valuetext", this.describe(this.values[index]));
      this.sliders[index].classList.add("cp-set");
      this.sliders[index].style.setProperty("--value", this.values[index]);
      this.onChange?.();
    }

    // Give the sliders that are not set, and mark them from now on.
    markUnset() {
      this.element.classList.add("cp-checked");
      return this.inputs.filter((_, index) => this.values[index] === null);
    }

    listenToKeys(input, index) {
      input.addEventListener("input", () => this.set(index, input.valueAsNumber));
      // A key that lowers a slider at 0 changes nothing, and so brings no input event.
      input.addEventListener("keydown", ({ key }) => {
        if (/^(Arrow|Page|Home)/.test(key)) this.set(index, input.valueAsNumber);
      });
    }

    listenToPointer(row) {
      let stroke = null;
      row.addEventListener("pointerdown", (event) => {
        if (event.button !== 0 || !event.isPrimary || !event.target.closest(".cp-lane")) return;
        event.preventDefault();
        row.setPointerCapture(event.pointerId);
        stroke = new Stroke(this, this.locate(event));
        this.inputs[stroke.first].focus({ preventScroll: true, focusVisible: false });
      });
      // Otherwise a quick drag counts as a fling, and the next tap only stops that.
      row.addEventListener("touchmove", (event) => stroke && event.cancelable && event.preventDefault(), { passive: false });
      row.addEventListener("pointermove", (event) => event.isPrimary && stroke?.extend(this.locate(event)));
      row.addEventListener("lostpointercapture", ({ target }) => {
        if (target === row) stroke = null;
      });
    }

    // Give a pointer's value, and its place among the sliders: 0 in the middle of the first, 1 in that of the second.
    locate({ clientX, clientY }) {
      const isUpright = this.element.classList.contains("cp-upright");
      const isMirrored = getComputedStyle(this.element).direction === "rtl";
      const boxes = this.tracks.map((track) => track.getBoundingClientRect());
      const across = (box) => (isMirrored ? box.right - clientX : clientX - box.left) / box.width;
      const down = (box) => (clientY - box.top) / box.height;
      const value = 100 * (isUpright ? 1 - down(boxes[0]) : across(boxes[0]));

      const middles = boxes.map((box) => (isUpright ? box.left + box.width / 2 : box.top + box.height / 2));
      const pointer = isUpright ? clientX : clientY;
      const distances = middles.map((middle) => Math.abs(middle - pointer));
      const nearest = distances.indexOf(Math.min(...distances));
      const spacing = (middles.at(-1) - middles[0]) / (middles.length - 1) || Infinity;
      return { value, nearest, place: nearest + (pointer - middles[nearest]) / spacing };
    }
  }

  // One drag. It moves the slider where it began until it clearly leaves that, and from then on draws across them all.
  class Stroke {
    constructor(bank, start) {
      this.bank = bank;
      this.first = start.nearest;
      this.path = [start];
      this.isDrawing = false;
      this.drawn = new Set([this.first]);
      bank.set(this.first, start.value);
    }

    extend(point) {
      const start = this.path[0];
      this.path.push(point);
      if (this.isDrawing) return this.draw(this.path.at(-2), point);
      // A finger that sets one slider drifts a little.
      this.isDrawing = point.nearest !== this.first && Math.abs(point.place - start.place) > 0.8;
      if (!this.isDrawing) return this.bank.set(this.first, point.value);
      this.bank.set(this.first, start.value);
      this.path.slice(1).forEach((to, index) => this.draw(this.path[index], to));
    }

    // Each slider gets the value at which the line crosses its middle, however fast the drag.
    draw(from, to) {
      const low = Math.min(from.place, to.place);
      const high = Math.max(from.place, to.place);
      const last = Math.min(high, this.bank.values.length - 1);
      for (let index = Math.max(Math.ceil(low), 0); index <= last; index++) {
        const share = high > low ? (index - from.place) / (to.place - from.place) : 1;
        this.bank.set(index, from.value + share * (to.value - from.value));
        this.drawn.add(index);
      }
      if (!this.drawn.has(to.nearest)) this.bank.set(to.nearest, to.value);
    }
  }

  // The tasks. Each gives its `element`; `problem()`, which is [what to say, the control at fault] or nothing;
  // `answers()`, a row for each value, with bins counted from 1; and `enter(rows)`, for a visual simulation.
  // One that must know its width has `shown()`.

  function sliderTask(trial, wording) {
    const bins = binsOf(trial);
    const labels = bins.map((bin) => wording.bin(bin, wording.isCurrency));
    const ends = [wording.say("slider_low"), wording.say("slider_high")];
    const describe = (value) => wording.number(value) + ({ 0: `, ${ends[0]}`, 100: `, ${ends[1]}` }[value] ?? "");
    const spoken = bins.map((bin) => wording.bin(bin));
    const unit = wording.isCurrency ? "" : trial.unit;
    const bank = new SliderBank({ labels, spoken, unit, ends, unset: wording.say("slider_unset"), describe });

    const longestWord = Math.max(...labels.flatMap((label) => label.split(" ")).map(widthOf));
    const pixelsNeeded = Math.max(560, 100 + bins.length * Math.max(36, 9 * longestWord + 6));
    const isNumberLine = Boolean(trial.edges || trial.points);
    const element = make("div", {}, make("p", { class: "cp-help cp-for-touch" }, wording.say("slider_scroll")), bank.element);
    const turn = () => bank.element.classList.toggle("cp-upright", isNumberLine && element.clientWidth >= pixelsNeeded);
    new ResizeObserver(() => requestAnimationFrame(turn)).observe(element);
    return {
      element,
      shown: turn,
      problem() {
        const unset = bank.markUnset();
        if (unset.length) return [wording.say("slider_incomplete", { count: wording.number(unset.length) }), unset[0]];
        if (!bank.values.some((value) => value > 0)) return [wording.say("slider_all_zero"), bank.inputs[0]];
      },
      answers: () => bank.values.map((value, index) => ({ bin: index + 1, value })),
      enter: (rows) => rows.forEach((row, index) => bank.set(index, row.value)),
    };
  }

  function probabilityTask(trial, wording, question) {
    const ends = [wording.say("probability_low"), wording.say("probability_high")];
    const describe = (value) => wording.percent(value / 100);
    const bank = new SliderBank({ labels: [""], spoken: [question], ends, unset: wording.say("slider_unset"), describe });
    const readout = make("span", { class: "cp-readout", "aria-hidden": true });
    bank.element.classList.add("cp-single");
    bank.element.append(readout);
    bank.onChange = () => readout.replaceChildren(describe(bank.values[0]));
    return {
      element: bank.element,
      problem: () => bank.markUnset().length > 0 && [wording.say("probability_incomplete"), bank.inputs[0]],
      answers: () => [{ value: bank.values[0] / 100 }],
      enter: ([row]) => bank.set(0, 100 * row.value),
    };
  }

  // A box for a number, which is shown back as it was understood. `points` are the only numbers allowed, if given.
  function numberField(trial, wording, { label, name, points }) {
    const [lower, upper] = rangeOf(trial);
    const echo = make("p", { class: "cp-echo", id: newId(), "aria-live": "polite" });
    // A phone's keypad for decimals has no minus sign.
    const keypad = lower >= 0 ? "decimal" : "text";
    const input = make("input", { type: "text", id: newId(), inputmode: keypad, autocomplete: "off", maxlength: 60, dir: "ltr", "aria-describedby": echo.id });
    input.setAttribute("aria-label", `${label ?? name} ${trial.unit}`.trim());
    const value = () => wording.parse(input.value);

    function objection() {
      if (Number.isNaN(value())) return wording.say("number_unclear");
      if (value() < lower) return wording.say("number_too_low", { lower: wording.amount(lower) });
      if (value() > upper) return wording.say("number_too_high", { upper: wording.amount(upper) });
      if (!points || points.includes(value())) return "";
      return wording.say("number_not_listed", { points: points.map((point) => wording.number(point)).join("; ") });
    }

    function showBack() {
      input.removeAttribute("aria-invalid");
      echo.textContent = Number.isNaN(value()) ? "" : wording.say("number_understood", { number: wording.amount(value()) });
    }

    input.addEventListener("input", showBack);
    const unit = make("span", { "aria-hidden": true }, trial.unit);
    return {
      input,
      value,
      element: make("div", { class: "cp-field" }, label && make("label", { for: input.id }, label), input, unit, echo),
      problem() {
        input.setAttribute("aria-invalid", Boolean(objection()));
        return objection() && [objection(), input];
      },
      answer: () => ({ value: value(), typed: input.value }),
      enter(row) {
        input.value = wording.number(row.value);
        showBack();
      },
    };
  }

  function numberTask(trial, wording, question) {
    const field = numberField(trial, wording, { name: question, points: trial.points });
    return { element: field.element, problem: field.problem, answers: () => [field.answer()], enter: ([row]) => field.enter(row) };
  }

  function quantileTask(trial, wording) {
    const labels = trial.levels.map((level) => wording.say("quantile_level", { percent: wording.percent(level) }));
    const fields = labels.map((label) => numberField(trial, wording, { label }));
    return {
      element: make("div", {}, ...fields.map((field) => field.element)),
      problem() {
        const falling = fields.find((field, index) => index > 0 && field.value() <= fields[index - 1].value());
        return fields.map((field) => field.problem()).find(Boolean) ?? (falling && [wording.say("quantile_not_rising"), falling.input]);
      },
      answers: () => fields.map((field, index) => ({ level: trial.levels[index], ...field.answer() })),
      enter: (rows) => rows.forEach((row, index) => fields[index].enter(row)),
    };
  }

  // Radio buttons for the bins with these numbers.
  function optionGroup(trial, wording, numbers) {
    const bins = binsOf(trial);
    const name = newId();
    const inputs = numbers.map((number) => make("input", { type: "radio", name, value: number }));
    const options = numbers.map((number, index) => make("label", { class: "cp-option" }, inputs[index], wording.bin(bins[number - 1])));
    return {
      inputs,
      element: make("fieldset", {}, make("div", { class: "cp-options" }, ...options)),
      chosen: () => numbers.find((_, index) => inputs[index].checked),
      enter: (row) => inputs[numbers.indexOf(row.bin)].click(),
    };
  }

  function choiceTask(trial, wording, question) {
    const group = optionGroup(trial, wording, binsOf(trial).map((_, index) => index + 1));
    group.element.setAttribute("aria-label", question);
    return {
      element: group.element,
      problem: () => !group.chosen() && [wording.say("choice_incomplete"), group.inputs[0]],
      answers: () => [{ bin: group.chosen() }],
      enter: ([row]) => group.enter(row),
    };
  }

  function comparisonTask(trial, wording) {
    const groups = trial.pairs.map((pair, index) => {
      const group = optionGroup(trial, wording, pair);
      const legend = wording.say("comparison_pair", { number: wording.number(index + 1), count: wording.number(trial.pairs.length) });
      group.element.classList.add("cp-pair");
      group.element.prepend(make("legend", {}, legend));
      return group;
    });
    return {
      element: make("div", {}, ...groups.map((group) => group.element)),
      problem() {
        const open = groups.find((group) => !group.chosen());
        return open && [wording.say("comparison_incomplete"), open.inputs[0]];
      },
      answers: () => groups.map((group, index) => comparisonRow(trial.pairs[index], group.chosen())),
      enter: (rows) => rows.forEach((row, index) => groups[index].enter(row)),
    };
  }

  function comparisonRow(pair, bin) {
    return { bin, other_bin: pair.find((other) => other !== bin), shown_first: pair[0] };
  }

  const TASKS = { slider: sliderTask, number: numberTask, comparison: comparisonTask, choice: choiceTask, quantile: quantileTask, probability: probabilityTask };

  // A trial.

  const DEFAULTS = {
    task: "slider", context: "", question: "", help: null, unit: "", edges: null, points: null, labels: null, scale: null, lowest: null, highest: null,
    picture: null, picture_text: null, names: null, levels: [0.05, 0.5, 0.95], pairs: null, factors: {}, words: {},
  };
  const ANSWER_COLUMNS = ["bin", "other_bin", "level", "value", "typed", "shown_first"];

  // Settle what is left to chance: the name, and the order and sides of the pairs.
  function drawn(parameters) {
    // jsPsych takes no null for a list, so an empty one stands for none.
    const given = Object.entries(parameters).filter(([, value]) => !Array.isArray(value) || value.length > 0);
    const trial = { ...DEFAULTS, ...Object.fromEntries(given) };
    const binCount = binsOf(trial).length;
    if (!Object.hasOwn(TASKS, trial.task)) throw new Error(`The task must be one of ${Object.keys(TASKS).join(", ")}.`);
    if (binCount < 2 && ["slider", "choice", "comparison"].includes(trial.task)) {
      throw new Error(`The task ${trial.task} needs two bins or more, from edges, points or labels.`);
    }
    const hasName = trial.names && (trial.context + trial.question).includes("{name}");
    const hasOrder = Boolean(trial.edges || trial.points) || trial.scale === "ordered";
    const pairs = shuffled(trial.pairs ?? usualPairs(binCount, hasOrder)).map(shuffled);
    return { ...trial, pairs, drawn_name: hasName ? randomOf(trial.names) : null };
  }

  function dataOf(trial, rows, rt) {
    const data = { item: trial.item, task: trial.task };
    for (const [factor, level] of Object.entries(trial.factors)) data[`factor:${factor}`] = level;
    for (const column of ANSWER_COLUMNS) data[column] = rows.map((row) => row[column] ?? null);
    return { ...data, rt, drawn_name: trial.drawn_name, bins: binsTable(trial) };
  }

  function addStyle() {
    if (!document.getElementById("cp-style")) document.head.append(make("style", { id: "cp-style" }, STYLE));
  }

  // Put a trial into an element, and call `finish` with its data once it has a whole answer.
  function render(display, trial, finish) {
    const wording = new Wording(trial);
    const named = (text) => fill(text, trial.drawn_name ? { name: trial.drawn_name } : {});
    const question = named(trial.question);
    const task = TASKS[trial.task](trial, wording, question);
    const picture = trial.picture && make("img", { src: trial.picture, alt: trial.picture_text || wording.say("picture") });
    const context = trial.context && make("p", {}, named(trial.context));
    const help = make("p", { class: "cp-help" }, trial.help ?? wording.say(`${trial.task}_help`));
    const top = make("div", { tabindex: -1 }, context, picture, make("h1", {}, question), help);
    const message = make("p", { class: "cp-problem", role: "alert" });
    const next = make("button", { class: "cp-button" }, wording.say("next"));
    const language = wording.say("language");
    const form = make("form", { class: "cp", lang: language, dir: directionOf(language) }, top, task.element, message, next);
    addStyle();
    display.replaceChildren(form);
    task.shown?.();
    const start = performance.now();

    function pictureProblem() {
      if (!picture || (picture.complete && picture.naturalWidth > 0)) return null;
      // Nobody may answer without the picture, so it is asked for again.
      if (picture.complete) picture.src = trial.picture;
      return [wording.say("picture_missing"), next];
    }

    for (const type of ["input", "pointerup"]) task.element.addEventListener(type, () => message.replaceChildren());
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const problem = pictureProblem() || task.problem();
      if (!problem) return finish(dataOf(trial, task.answers(), Math.round(performance.now() - start)));
      const [text, control] = problem;
      message.textContent = text;
      control.focus({ preventScroll: true });
      message.scrollIntoView({ block: "nearest" });
    });
    return { top, task };
  }

  // Simulation. An item's name decides where its crowd's belief lies, so factors have no effect.

  function simulatedRows(trial) {
    const bins = binsOf(trial);
    const hash = [...trial.item].reduce((sum, letter) => (31 * sum + letter.codePointAt(0)) % 1009, 7);
    const noise = (sd) => sd * Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random());
    // A belief is a bell on a scale from 0 to 1.
    const centre = clamp(0.25 + (0.5 * hash) / 1009 + noise(0.07), 0.05, 0.95);
    const density = (bin) => Math.exp(-0.5 * (((bin - 0.5) / bins.length - centre) / 0.16) ** 2);
    const sample = clamp(centre + noise(0.12), 0, 0.999);
    const sampledBin = Math.floor(sample * bins.length);
    const quantile = (level) => 1 / (1 + ((1 - centre) / centre) * ((1 - level) / level) ** 0.4);
    const winner = ([one, other]) => (Math.random() * (density(one) + density(other)) < density(one) ? one : other);
    const rows = {
      slider: () => bins.map((_, index) => ({ bin: index + 1, value: Math.round(clamp(90 * density(index + 1) + noise(4), 1, 100)) })),
      number: () => [{ value: trial.points?.[sampledBin] ?? valueAt(trial, sample) }],
      comparison: () => trial.pairs.map((pair) => comparisonRow(pair, winner(pair))),
      choice: () => [{ bin: sampledBin + 1 }],
      quantile: () => trial.levels.map((level) => ({ level, value: valueAt(trial, quantile(level)) })),
      probability: () => [{ value: Math.round(100 * sample) / 100 }],
    };
    return rows[trial.task]();
  }

  // Give the number that lies this share of the way along an item's closed bins.
  function valueAt(trial, share) {
    const [lower, upper] = rangeOf(trial);
    const closed = (trial.edges ?? trial.points ?? []).filter(Number.isFinite);
    const start = closed[0] === upper ? upper - 100 : (closed[0] ?? 0);
    const stops = closed.length > 1 ? closed : [start, start + 100];
    const place = share * (stops.length - 1);
    const index = Math.floor(place);
    const value = stops[index] + (place - index) * (stops[index + 1] - stops[index]);
    return clamp(Number(value.toPrecision(6)), lower, upper);
  }

  return class CrowdpriorPlugin {
    // A getter, so that `show` works on a page with no jsPsych.
    static get info() {
      const { STRING, FLOAT, INT, OBJECT } = jsPsychModule.ParameterType;
      const lists = { edges: FLOAT, points: FLOAT, labels: STRING, names: STRING, levels: FLOAT, pairs: OBJECT };
      const others = { lowest: FLOAT, highest: FLOAT, factors: OBJECT, words: OBJECT };
      const parameters = { item: { type: STRING, default: undefined } };
      for (const [name, value] of Object.entries(DEFAULTS)) {
        parameters[name] = { type: lists[name] ?? others[name] ?? STRING, array: name in lists, default: name in lists ? (value ?? []) : value };
      }
      const data = { item: { type: STRING }, task: { type: STRING }, rt: { type: INT }, drawn_name: { type: STRING }, bins: { type: OBJECT } };
      for (const column of ANSWER_COLUMNS) data[column] = { type: column === "typed" ? STRING : FLOAT, array: true };
      return { name: "crowdprior", version: "1.0.0", parameters, data };
    }

    // What the pages around the trials use too.
    static tools = { make, fill, shuffled, addStyle, directionOf, Wording, ANSWER_COLUMNS };

    static show(display, parameters, finish) {
      return render(display, drawn(parameters), finish);
    }

    constructor(jsPsych) {
      this.jsPsych = jsPsych;
    }

    trial(display, parameters) {
      const { top } = CrowdpriorPlugin.show(display, parameters, (data) => this.jsPsych.finishTrial(data));
      top.focus({ preventScroll: true });
      scrollTo(0, 0);
    }

    simulate(parameters, mode, options, loaded) {
      const trial = drawn(parameters);
      const rt = Math.round(this.jsPsych.randomization.sampleExGaussian(4000, 500, 1 / 2000, true));
      const invented = { ...dataOf(trial, simulatedRows(trial), rt), is_simulated: true };
      const data = this.jsPsych.pluginAPI.mergeSimulationData(invented, options);
      if (mode === "data-only") {
        loaded();
        return this.jsPsych.finishTrial(data);
      }
      const { task } = render(this.jsPsych.getDisplayElement(), trial, () => {});
      loaded();
      const rows = data.value.map((value, index) => ({ value, bin: data.bin[index] }));
      this.jsPsych.pluginAPI.setTimeout(() => task.enter(rows), data.rt / 3);
      this.jsPsych.pluginAPI.setTimeout(() => this.jsPsych.finishTrial(data), data.rt);
    }
  };
})();
