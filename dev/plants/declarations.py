"""Finds a type by its bare name: in the same file, or else the project's only one."""

import re
from collections import Counter

from dev.plants.source import Source, Struct

WRAPPERS = re.compile(r"^(?:&(?:'\w+ )?(?:mut )?|(?:\w+::)*(?:Arc|Rc|Box)<)*")
ALIAS = re.compile(r"^(?:pub(?:\(\w+\))? )?type (\w+) = ([^;\n]+);", re.MULTILINE)


def type_name(written: str) -> str:
    """Behind any references and pointers."""
    return re.split(r"\W", WRAPPERS.sub("", written))[0]


class Declarations:
    def __init__(self, sources: list[Source]) -> None:
        counts = Counter(name for source in sources for name in source.structs)
        structs = (pair for source in sources for pair in source.structs.items())
        self._structs = {name: struct for name, struct in structs if counts[name] == 1}

    def struct(self, written: str, source: Source) -> Struct | None:
        name = type_name(written)
        return source.structs.get(name) or self._structs.get(name)


def without_alias(written: str, source: Source) -> str:
    """Follows one alias of the same file."""
    return next((it[2] for it in ALIAS.finditer(source.code) if it[1] == written), written)
