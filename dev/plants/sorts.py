"""A sort in a getter, of the locked list that the getter reads."""

import re

from dev.plants.edits import Plant, in_turn
from dev.plants.getters import Getter, collection_of, getters
from dev.plants.source import Source

AS_SLICE = {"Vec": "", "VecDeque": ".make_contiguous()"}
HELPER = "fn planted_by_size<T: Ord>(items: &mut [T]) { items.sort_unstable(); }"


def plant(sources: list[Source]) -> list[Plant]:
    return in_turn(map(_forms, getters(sources)))


def _way_to_list(getter: Getter) -> str | None:
    """From the guard: the data itself, or a field of it that the function reads."""
    if getter.collection:
        return AS_SLICE.get(getter.collection)
    data = getter.data_struct
    for name, field in data.fields.items() if data else ():
        as_slice = AS_SLICE.get(collection_of(field.type) or "")
        if as_slice is not None and re.search(rf"(?<!self)\.{name}\b(?!\()", getter.function.body):
            return f".{name}{as_slice}"
    return None


def _forms(getter: Getter) -> list[Plant]:
    way = _way_to_list(getter)
    if way is None:
        return []
    source, start, locking = getter.function.source, getter.function.start, getter.locking()
    named = f"{{ let mut held = {locking}; held{way}.sort_by(|a, b| b.cmp(a)); }}"
    helper = f"planted_by_size(&mut {locking}{way});"
    forms = [
        Plant(source, "temporary guard", start, start, f"{locking}{way}.sort();"),
        Plant(source, "named guard", start, start, named),
        Plant(source, "helper", start, start, helper, HELPER),
        Plant(source, "reverse", start, start, f"{locking}{way}.reverse();"),
    ]
    for binding in getter.function.find(rf"let (\w+) = {re.escape(getter.acquisition[0])};"):
        text = f"let mut {binding[1]} = {locking}; {binding[1]}{way}.sort_unstable();"
        forms.insert(0, Plant(source, "own guard", *binding.span(), text))
    return forms
