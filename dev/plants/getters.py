"""Methods that only read a collection behind one of their type's locks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from dev.plants.declarations import Declarations, type_name, without_alias
from dev.plants.source import Field, Function, Source, Struct

LOCKED = re.compile(r"((?:\w+::)*(?:Arc|Rc)<)?((?:\w+::)*(Mutex|RwLock|RefCell))<(.+)>(?(1)>)")
COLLECTION = re.compile(r"(?:\w+::)*(Vec|VecDeque|(?:Fx|A)?(?:Hash|BTree|Index)(?:Map|Set))<")
ACQUISITION = (
    r"\b(self(?:\s*\.\w+)+)\s*\.(lock|read|borrow)\(\)"
    r"((?:\s*\.(?:await|unwrap\(\)|expect\(\" *\"\)))?)"
    r"(?!\s*\.(?:map_err|unwrap_or\w*|ok|map(?:_or\w*)?|expect|is_ok\w*)\(|\?|\s*(?:\{|else))"
)
EXCLUSIVE = {"lock": "lock", "read": "write", "borrow": "borrow_mut"}
CHANGE = re.compile(
    r"&mut |_mut\(|\.write\(|\bspawn|^\s*\*?[\w.]+ [-+|]?= "
    r"|\.(push|pop|insert|remove|take|drain|clear|retain|send|store|fetch|swap|set|entry|sort"
    r"|append|extend|truncate|replace|notify|wake)\w*\(",
    re.MULTILINE,
)
READING_NAME = re.compile(r"(^|_)(get|list|peek|all|snapshot|find|dump|current|fmt)(_|$)")
CHANGING_NAME = re.compile(r"(^|_)(or|and|mut|sort|init|create|register|remove|update)(_|$)")
QUESTION = re.compile(r"(^|_)(is|has|contains|len|count|num|size|last|first|latest|total)(_|$)")


@dataclass(frozen=True)
class Getter:
    function: Function
    # As `self.inner.items`, and each of those fields with its struct.
    place: str
    way: list[tuple[Struct, Field]]
    # The last field's type, the lock's name with and without its module, and what it protects.
    type: str
    lock: str
    lock_name: str
    data: str
    data_struct: Struct | None
    is_handle: bool
    acquisition: re.Match[str]

    def locking(self, receiver: str = "") -> str:
        """Takes the lock to write, in the way that the function takes it to read."""
        method, unwrap = EXCLUSIVE[self.acquisition[2]], "".join(self.acquisition[3].split())
        return f"{receiver or self.place}.{method}(){unwrap}"

    @property
    def collection(self) -> str | None:
        return collection_of(self.data)

    @property
    def is_named_for_reading(self) -> bool:
        return bool(READING_NAME.search(self.function.name))

    @property
    def is_snapshot(self) -> bool:
        copies = re.search(r"\.(clone|cloned|copied|to_vec|collect)\b", self.function.body)
        return bool(copies) and self.function.output.startswith("->")


def collection_of(written_type: str) -> str | None:
    match = COLLECTION.match(written_type)
    return match[1] if match else None


def getters(sources: list[Source]) -> Iterator[Getter]:
    declarations = Declarations(sources)
    for source in sources:
        for function in source.functions:
            if _is_read_path(function) and (getter := _getter(function, declarations)):
                yield getter


def _is_read_path(function: Function) -> bool:
    if not function.takes_shared_self or not function.output.startswith("->"):
        return False
    if CHANGE.search(function.body) or CHANGING_NAME.search(function.name):
        return False
    # It may return no more than a status.
    if any("&mut " in it and "Formatter" not in it for it in function.parameters.values()):
        return False
    # Only a name that asks for something, or is that of the data, shows that it is meant to read.
    is_named_after_data = re.search(rf"\.{function.name}\b(?!\()", function.body)
    return bool(
        READING_NAME.search(function.name) or QUESTION.search(function.name) or is_named_after_data
    )


def _getter(function: Function, declarations: Declarations) -> Getter | None:
    acquisitions = list(function.find(ACQUISITION))
    if len(acquisitions) != 1:
        return None
    place = "".join(acquisitions[0][1].split())
    written, source, way = function.owner or "", function.source, []
    for name in place.split(".")[1:]:
        struct = declarations.struct(written, source)
        if not struct or name not in struct.fields:
            return None
        way.append((struct, struct.fields[name]))
        source = struct.source
        written = without_alias(struct.fields[name].type, source)
    locked = LOCKED.fullmatch(written)
    if not locked:
        return None
    is_plain_data = locked[4].startswith(type_name(locked[4]))
    return Getter(
        function=function,
        place=place,
        way=way,
        type=written,
        lock=locked[2],
        lock_name=locked[3],
        data=without_alias(locked[4], source),
        data_struct=declarations.struct(locked[4], source) if is_plain_data else None,
        is_handle=bool(locked[1]),
        acquisition=acquisitions[0],
    )
