"""Random numbers that the same study and seed always give, but that a reader of the fit cannot work out."""

import hashlib
from dataclasses import replace

import numpy as np

from crowdprior.study import storage
from crowdprior.study.scale import Scale
from crowdprior.study.study import Item, Study


def item_digests(study: Study) -> dict[str, bytes]:
    """Hash each item's answers and who gave them. Its name plays no part, and nor does anyone who was excluded."""
    return {item.name: _digest(item, study.participants) for item in study.items}


def secret_generator(digests: list[bytes], rng: np.random.Generator) -> np.random.Generator:
    """Seed a generator by the answers themselves, and by the fit's seed, from which `rng` comes."""
    secret = hashlib.sha256(b"".join([rng.bytes(32), *sorted(digests)])).digest()
    return np.random.default_rng(int.from_bytes(secret))


def _digest(item: Item, participants: tuple[str, ...]) -> bytes:
    """Hash the item as a nameless study of its own. The prefix keeps that apart from any dataset's public id."""
    renumbered = [replace(answers, participant=item.rows_of(type(answers))) for answers in item.answers.values()]
    ids = tuple(participants[number] for number in item.participants)
    # A unit or a reach that is added later changes no draw.
    scale = Scale(item.scale.bins, item.scale.stated)
    alone = Study(ids, (Item.of("", scale, *renumbered),))
    return hashlib.sha256(b"multipliers" + storage.to_bytes(alone)).digest()
