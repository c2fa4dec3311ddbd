"""A double lock: the acquisition of every one-line `let guard = …;` is put before it again."""

import re

from dev.plants.edits import Plant
from dev.plants.source import Source

RECEIVER = r"(?:[\w:]+(?:\(\))?\.)+"
UNWRAP = r'\.await|\.unwrap\(\)|\.expect\("[^"\n]*"\)|\?'
METHOD = rf"{RECEIVER}(?:lock|write|borrow_mut)\(\)(?:{UNWRAP})?"
MACRO = r"\w*(?:lock|write)!\(&?[\w.]+\)"
BINDING = re.compile(
    rf"^[ \t]*let (?:mut )?(?!_\b)\w+(?:: [^=\n]+)? = ({METHOD}|{MACRO});[ \t]*$", re.MULTILINE
)
STANDARD_STREAM = re.compile(r"std(in|out|err)")


def plant(sources: list[Source]) -> list[Plant]:
    return [
        Plant(source, "again", *match.span(), f"let _first = {match[1]}; {match[0]}")
        for source in sources
        for match in BINDING.finditer(source.text, 0, source.product_end)
        if not STANDARD_STREAM.search(match[0])
    ]
