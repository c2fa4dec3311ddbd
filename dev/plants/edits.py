"""One planted hazard, and how it gets into a copy of a project."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from dev.findings import Place
from dev.plants.source import Source


@dataclass(frozen=True)
class Plant:
    """Replaces a stretch of a file. Every other line keeps its number."""

    source: Source
    form: str
    start: int
    end: int
    text: str
    # An item for the end of the file.
    helper: str = ""

    @property
    def places(self) -> list[Place]:
        first, last = (self.source.text.count("\n", 0, at) + 1 for at in (self.start, self.end))
        return [Place(self.source.path, line) for line in range(first, last + 1)]

    def __str__(self) -> str:
        return f"{self.places[0]} ({self.form}) {' '.join(self.text.split())}"


def in_turn(sites: Iterable[list[Plant]]) -> list[Plant]:
    """Of the forms that fit each site, the one that has been used least."""
    plants: list[Plant] = []
    for forms in filter(None, sites):
        used = [plant.form for plant in plants]
        plants.append(min(forms, key=lambda plant: used.count(plant.form)))
    return plants


def apply(plants: list[Plant], root: Path) -> None:
    ordered = sorted(plants, key=lambda plant: (plant.source.path, -plant.start))
    for source, group in groupby(ordered, key=lambda plant: plant.source):
        text, helpers = source.text, set()
        for plant in group:
            line_breaks = "\n" * text.count("\n", plant.start, plant.end)
            one_line = " ".join(plant.text.split())
            text = text[: plant.start] + one_line + line_breaks + text[plant.end :]
            helpers.add(plant.helper)
        # The file is a hard link into the cache, which must stay as it is.
        (root / source.path).unlink()
        (root / source.path).write_text("\n".join([text, *sorted(helpers)]), encoding="utf-8")
