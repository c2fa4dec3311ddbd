"""A public snapshot of a private collection, turned into a way to change it."""

import re

from dev.plants.edits import Plant, in_turn
from dev.plants.getters import Getter, getters
from dev.plants.source import Source

GIVES_ACCESS = re.compile(r"(^|_)(lock|locked|write|guard|handle|shared|mut)(_|$)")
SAYS_SHARED = re.compile(r"\bshar(e|ed|es|ing)\b", re.IGNORECASE)
MODULES_OF_LOCKS = {"std": "std::sync::", "tokio": "tokio::sync::", "parking_lot": "parking_lot::"}
GUARDS = {"Mutex": "MutexGuard", "RwLock": "RwLockWriteGuard", "RefCell": "RefMut"}


def plant(sources: list[Source]) -> list[Plant]:
    return in_turn(_forms(getter) for getter in getters(sources) if _keeps_to_itself(getter))


def _keeps_to_itself(getter: Getter) -> bool:
    function = getter.function
    is_public = function.qualifiers.startswith("pub ") and not function.in_trait_impl
    is_private = all(field.is_private for _, field in getter.way)
    if not (is_public and is_private and getter.is_snapshot and getter.collection):
        return False
    documentation = [function.preamble, *(it.preamble for step in getter.way for it in step)]
    if GIVES_ACCESS.search(function.name) or SAYS_SHARED.search(" ".join(documentation)):
        return False
    # A handle that the type was given is not its own.
    owner, field = getter.way[-1]
    return not any(field.type in other.parameters.values() for other in owner.source.functions)


def _module_of_guard(getter: Getter) -> str | None:
    if module := getter.lock.removesuffix(getter.lock_name):
        return module
    if getter.lock_name == "RefCell":
        return "core::cell::"
    imported = re.search(
        rf"\buse (\w+)::[^;]*\b{getter.lock_name}\b", getter.way[-1][0].source.code
    )
    return MODULES_OF_LOCKS.get(imported[1]) if imported else None


def _forms(getter: Getter) -> list[Plant]:
    function, place, handle = getter.function, getter.place, getter.type
    forms = {}
    if getter.is_handle:
        pointer = handle.partition("<")[0]
        forms["clone"] = (handle, f"{place}.clone()")
        forms["option"] = (f"Option<{handle}>", f"let all = {pointer}::clone(&{place}); Some(all)")
    if module := _module_of_guard(getter):
        guard = f"{module}{GUARDS[getter.lock_name]}<'_, {getter.data}>"
        forms["guard"] = (guard, getter.locking())
    forms["reference"] = (f"&{handle}", f"&{place}")
    start, end = function.after_parameters, function.end
    return [
        Plant(function.source, form, start, end, f"-> {output} {{ {body}")
        for form, (output, body) in forms.items()
    ]
