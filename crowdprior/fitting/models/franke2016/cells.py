"""A study laid out as franke2016.stan takes it: a column per cell, those with sliders first."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import logit

from crowdprior.shapes import Floats, Ints
from crowdprior.study.study import Item, Study
from crowdprior.study.tasks import Comparisons, Numbers, Sliders
from crowdprior.study.tasks.comparison import nearer

SCALARS = ("w", "kappa", "a", "b")


class BeliefCells:
    def __init__(self, study: Study, settings: Mapping[str, Any]) -> None:
        self.items, self.settings = study.items, settings
        sizes = np.array([len(item.scale) for item in self.items])
        self.bins = int(sizes.max())
        self.is_bin = np.arange(self.bins)[:, None] < sizes

        counts = [len(item.participants) for item in self.items]
        has_slider = np.concatenate([np.isin(item.participants, item[Sliders].participant) for item in self.items])
        order = np.argsort(~has_slider, kind="stable")
        self.count, self.rated = len(order), int(has_slider.sum())
        self.item_of = np.repeat(np.arange(len(self.items)), counts)[order]
        columns = np.split(np.argsort(order), np.cumsum(counts)[:-1])
        self.columns = {item.name: own for item, own in zip(self.items, columns, strict=True)}

    def column(self, item: Item, participants: Ints) -> Ints:
        return self.columns[item.name][np.searchsorted(item.participants, participants)]

    def moved_in(self, sliders: Floats) -> Floats:
        """Move normalised sliders in from 0 and 1, whose logits are infinite."""
        return (1 - 2 * self.settings["epsilon"]) * sliders + self.settings["epsilon"]

    def stan_data(self) -> dict[str, Any]:
        design = {
            "K": self.bins,
            "J": len(self.items),
            "S": self.rated,
            "U": self.count - self.rated,
            "slider_item": self.item_of[: self.rated] + 1,
            "unrated_item": self.item_of[self.rated :] + 1,
            "is_bin": self.is_bin.astype(int),
            "slider_cells": np.bincount(self.item_of[: self.rated], minlength=len(self.items)),
        }
        priors = {
            "q_prior": self.settings["q_concentration"],
            "shape": np.array([self.settings[f"{name}_shape"] for name in SCALARS]),
            "rate": np.array([self.settings[f"{name}_rate"] for name in SCALARS]),
        }
        return design | priors | self._sliders() | self._numbers() | self._mode_link() | self._difference_link()

    def _sliders(self) -> dict[str, Any]:
        # With sigma fixed, the mean of a cell's repeats and their count say all that the repeats do.
        total, repeats = np.zeros((2, self.rated, self.bins))
        for item in self.items:
            if len(item[Sliders]):
                rows, size = self.column(item, item[Sliders].participant), len(item.scale)
                np.add.at(total[:, :size], rows, logit(self.moved_in(item[Sliders].given(item.scale))))
                np.add.at(repeats[:, :size], rows, 1)
        return {
            "slider_logit": (total / np.maximum(repeats, 1)).T,
            "slider_weight": np.sqrt(repeats).T / self.settings["sigma"],
        }

    def _at(self, item: Item, participants: Ints, bins: Ints) -> Ints:
        return self.column(item, participants) * self.bins + bins + 1

    def _numbers(self) -> dict[str, Any]:
        at = np.concatenate([self._at(item, item[Numbers].participant, item[Numbers].bin) for item in self.items])
        in_cell = np.bincount((at - 1) // self.bins, minlength=self.count)
        return {"N": len(at), "number_at": at, "numbers_in_cell": in_cell}

    def _compared(self, link: str) -> list[Item]:
        return [item for item in self.items if len(item[Comparisons]) and self.settings["comparison_link"] == link]

    def choice_counts(self) -> Floats:
        """(cell, agree or disagree, possible mode)."""
        counts = np.zeros((self.count, 2, self.bins))
        for item in self._compared("mode"):
            side = nearer(item[Comparisons].chosen, item[Comparisons].other, len(item.scale))
            rows = self.column(item, item[Comparisons].participant)
            np.add.at(counts[..., : len(item.scale)], rows, np.stack([side > 0, side < 0], axis=1))
        return counts

    def _mode_link(self) -> dict[str, Any]:
        counts = self.choice_counts()
        # Counting from a mode that fits well keeps the exponentials in range however many comparisons there are.
        misfit = np.where(self.is_bin.T[self.item_of], counts[:, 1] - counts[:, 0], np.inf)
        reference = counts[np.arange(self.count), :, misfit.argmin(axis=1)]
        relative = (counts - reference[..., None]) * self.is_bin.T[self.item_of, None]
        patterns, pattern = np.unique(relative, return_inverse=True, axis=0)
        if not self._compared("mode"):
            patterns, pattern = patterns[:0], pattern[:0]
        return {
            "M": len(patterns),
            "pattern": pattern + 1,
            "agree": patterns[:, 0].T,
            "disagree": patterns[:, 1].T,
            "reference_agree": reference[:, 0].sum(),
            "reference_disagree": reference[:, 1].sum(),
            "sharpness": self.settings["sharpness"],
        }

    def _difference_link(self) -> dict[str, Any]:
        chosen, other = [np.empty(0, int)], [np.empty(0, int)]
        for item in self._compared("difference"):
            pairs = item[Comparisons]
            chosen.append(self._at(item, pairs.participant, pairs.chosen))
            other.append(self._at(item, pairs.participant, pairs.other))
        return {"D": sum(map(len, chosen)), "chosen_at": np.concatenate(chosen), "other_at": np.concatenate(other)}
