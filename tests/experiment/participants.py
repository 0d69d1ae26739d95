"""Scripted participants. They read the screen as a person would, and use only the controls on it."""

import csv
import io
import re
from dataclasses import dataclass, field

from crowdprior.readers.options import ReadOptions
from crowdprior.readers.reading import read_study
from crowdprior.uploads import Upload

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
LAPTOP = {"viewport": {"width": 1280, "height": 720}}
# The point of each slider's track that stands for a value.
POINTS = """(values) => [...document.querySelectorAll(".cp-track")].map((track, index) => {
  const box = track.getBoundingClientRect();
  const share = values[index] / 100;
  if (track.closest(".cp-upright")) return [box.left + box.width / 2, box.bottom - share * box.height];
  const fromLeft = document.dir === "rtl" ? 1 - share : share;
  return [box.left + fromLeft * box.width, box.top + box.height / 2];
})"""
SCREEN = """() => ({
  text: document.querySelector("form.cp > div").innerText,
  place: document.getElementById("place")?.textContent,
  sliders: document.querySelectorAll("[type=range]").length,
  fields: document.querySelectorAll("[type=text]").length,
  groups: [...document.querySelectorAll("fieldset")].map((group) => [...group.elements].map((input) => +input.value)),
})"""


def read(*texts, **options):
    uploads = [Upload(f"{number}.csv", text.encode()) for number, text in enumerate(texts, 1)]
    return read_study(uploads, None, ReadOptions(**options))


def rows_in(text):
    return list(csv.DictReader(io.StringIO(text)))


def task_on(screen):
    if screen["sliders"]:
        return "slider" if screen["sliders"] > 1 else "probability"
    if screen["fields"]:
        return "quantile" if screen["fields"] > 1 else "number"
    return "comparison" if "In each pair" in screen["text"] or len(screen["groups"]) > 1 else "choice"


@dataclass
class Belief:
    """What someone thinks of one item. They choose, and compare, by their ratings."""

    ratings: list[int] = field(default_factory=lambda: [0, 0, 20, 100, 60, 10, 0])
    number: str = "7"
    quantiles: tuple[str, ...] = ("5", "7", "9")
    percent: int = 70

    def picks(self, screen):
        return [max(bins, key=lambda bin: self.ratings[bin - 1]) for bins in screen["groups"]]

    def answer(self, task, screen):
        if task == "comparison":
            return [(best, sum(pair) - best) for pair, best in zip(screen["groups"], self.picks(screen), strict=True)]
        answers = {"slider": self.ratings, "probability": [self.percent], "number": [self.number]}
        return (answers | {"quantile": list(self.quantiles), "choice": self.picks(screen)})[task]


class Mouse:
    """Drags once across the sliders, and clicks."""

    def __init__(self, page):
        self.page = page

    def press(self, control):
        control.click()

    def points(self, values):
        self.page.evaluate("document.querySelector('.cp-sliders').scrollIntoView({block: 'center'})")
        return self.page.evaluate(POINTS, values)

    def set_sliders(self, values):
        first, *others = self.points(values)
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for point in others:
            self.page.mouse.move(*point)
        self.page.mouse.up()

    def choose(self, group, place):
        self.press(self.page.locator("fieldset").nth(group).locator("label").nth(place))

    def type(self, texts):
        for box, text in zip(self.page.get_by_role("textbox").all(), texts, strict=True):
            self.press(box)
            self.page.keyboard.type(text)

    def button(self, name):
        self.press(self.page.get_by_role("button", name=name))


class Finger(Mouse):
    def press(self, control):
        control.tap()

    def set_sliders(self, values):
        self.swipe(self.points(values))

    def swipe(self, points):
        screen = self.page.context.new_cdp_session(self.page)
        for number, (x, y) in enumerate(points):
            kind = "touchMove" if number else "touchStart"
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        screen.detach()


class Keyboard:
    """Goes from control to control with Tab."""

    def __init__(self, page):
        self.page = page

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def set_sliders(self, values):
        for value in values:
            self.keys("Tab", "Home", *["PageUp"] * (value // 10), *["ArrowUp"] * (value % 10))

    def choose(self, group, place):
        self.keys("Tab", "Space", *["ArrowDown"] * place)

    def type(self, texts):
        for text in texts:
            self.keys("Tab")
            self.page.keyboard.type(text)

    def button(self, name):
        self.page.get_by_role("button", name=name).wait_for()
        self.keys("Tab")
        assert self.page.evaluate("document.activeElement.textContent") == name
        self.keys("Enter")


class Participant:
    """`beliefs` has a Belief for words that tell an item's screen. `entered` lists what was done on each."""

    def __init__(self, page, beliefs=None, hand=Mouse, attentive=True):
        self.page = page
        self.beliefs = beliefs or {}
        self.hand = hand(page)
        self.attentive = attentive
        self.entered = []

    def begin(self):
        self.hand.button("I agree to take part")
        self.hand.button("Start")
        return self

    def screen(self):
        self.page.locator("form.cp").wait_for()
        return self.page.evaluate(SCREEN)

    def fill_in(self):
        screen = self.screen()
        cue = next((cue for cue in self.beliefs if cue in screen["text"]), None)
        belief = self.beliefs.get(cue, Belief())
        task = task_on(screen)
        check = re.search(r"Please choose (\d)", screen["text"])
        if check:
            self.hand.choose(0, (int(check[1]) - self.attentive) % 6)
            return
        given = belief.answer(task, screen)
        if task in ("slider", "probability"):
            self.hand.set_sliders(given)
        elif task in ("number", "quantile"):
            self.hand.type(given)
        else:
            for group, (bins, picked) in enumerate(zip(screen["groups"], belief.picks(screen), strict=True)):
                self.hand.choose(group, bins.index(picked))
        if cue:
            self.entered.append((cue, task, given))

    def answer(self):
        """Do the trial on the screen, and tell whether another follows."""
        self.fill_in()
        trial = self.page.query_selector("form.cp")
        self.hand.button("Next")
        self.page.wait_for_function("trial => !trial.isConnected && document.querySelector('.cp')", arg=trial)
        return self.page.locator("form.cp").count() > 0

    def finish(self):
        while self.answer():
            pass
        return self

    def finish_and_download(self):
        with self.page.expect_download() as download:
            self.finish()
        return download.value.path().read_text("utf-8")
