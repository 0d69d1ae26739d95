"""Readings of one study under other options, within a budget of work."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from crowdprior import limits
from crowdprior.errors import BadInput, Fault, TooLarge
from crowdprior.readers import explaining, samples
from crowdprior.readers.findings import FaultGroup, Findings, Unread
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.pipeline import read_tables
from crowdprior.readers.sources import TABLE_OPTIONS, Tables
from crowdprior.readers.summary import Reading

Fix = dict[str, str]
MOST_TRIALS = 80
# In cells: what the trials on a sample may read in all, and likewise those on the whole study. One is always made.
CELLS_TO_TRY = 1_500_000
LEAST_TRIALS = 16


@dataclass(frozen=True, eq=False)
class Trial:
    """What came of a reading: a study, or faults after so many stages."""

    reading: Reading | None = None
    faults: Sequence[FaultGroup] = ()
    stages: int = 0
    on_sample: bool = False

    @cached_property
    def evidence(self) -> float:
        return explaining.evidence(self.reading.study) if self.reading else 0


@dataclass
class Trials:
    """Each method gives None where a fix leads to nothing that could be mended, or where the budget is spent."""

    tables_under: Callable[[ReadOptions], Tables]
    options: ReadOptions
    # Those of the refusal, which a sample must have too.
    faults: Sequence[Fault] = ()
    tables: dict[tuple[str | None, ...], Tables] = field(default_factory=dict)
    sampled: dict[tuple[str | None, ...], Tables] = field(default_factory=dict)
    made: dict[ReadOptions, Trial | None] = field(default_factory=dict)
    cells_in_samples: int = 0
    cells_in_wholes: int = 0

    def whole_tables(self, options: ReadOptions) -> Tables:
        key = _table_key(options)
        if key not in self.tables:
            self.tables[key] = self.tables_under(options)
        return self.tables[key]

    def on_sample(self, fix: Fix) -> Trial | None:
        options = self._with(fix)
        if options not in self.made:
            is_spent = len(self.made) >= LEAST_TRIALS and self.cells_in_samples > CELLS_TO_TRY
            is_too_long = any(len(text) > limits.OPTION_LENGTH for text in fix.values())
            if is_spent or is_too_long or len(self.made) >= MOST_TRIALS:
                return None
            self.made[options] = self._read(options, self._sample)
        return self.made[options]

    def can_try_whole(self, fix: Fix) -> bool:
        tables = self.tables.get(_table_key(self._with(fix)))
        size = samples.cell_count(tables) if tables else 0
        return not self.cells_in_wholes or self.cells_in_wholes + size <= CELLS_TO_TRY

    def on_whole(self, fix: Fix) -> Trial | None:
        return self._read(self._with(fix), self._whole)

    def _with(self, fix: Fix) -> ReadOptions:
        return replace(self.options, **fix)

    def _whole(self, options: ReadOptions) -> Tables:
        tables = self.whole_tables(options)
        self.cells_in_wholes += samples.cell_count(tables)
        return tables

    def _sample(self, options: ReadOptions) -> Tables:
        key = _table_key(options)
        if key not in self.sampled:
            self.sampled[key] = samples.sample(self.whole_tables(options), options, self.faults)
        self.cells_in_samples += samples.cell_count(self.sampled[key])
        return self.sampled[key]

    def _read(self, options: ReadOptions, tables_under: Callable[[ReadOptions], Tables]) -> Trial | None:
        findings = Findings()
        on_sample = False
        try:
            tables = tables_under(options)
            on_sample = tables is not self.whole_tables(options)
            return Trial(read_tables(tables, options, findings), on_sample=on_sample)
        except Unread as unread:
            return Trial(faults=unread.groups, stages=len(findings.stages), on_sample=on_sample)
        except BadInput, TooLarge:
            return None


def _table_key(options: ReadOptions) -> tuple[str | None, ...]:
    return tuple(getattr(options, option) for option in TABLE_OPTIONS)
