"""Which of a notebook's text is the answer to an item, so that a manual mark can belong to it."""

import functools
import re
from collections import defaultdict

from autograder.files import Files, digest, files_digest
from autograder.model.release import Item, Kind
from autograder.model.result import Sign
from autograder.notebooks.elsewhere import signs_elsewhere
from autograder.notebooks.reading import Slot

_BINDING = re.compile(r"(?m)^(?:(?:def|class) +(\w+)|(\w[\w, ]{0,200})[-+*/@]?=(?!=))")
_WORD = re.compile(r"\w+")


class Answers:
    """`own_files` are those that the notebook runs beside, and `others` all but the notebooks."""

    def __init__(self, slots: list[Slot], own_files: Files, others: Files) -> None:
        self._slots, self._others = slots, others
        self._signs = signs_elsewhere(slots, others)
        self._modules = digest(*sorted(d for name, d in own_files.items() if name.endswith(".py")))
        self._by_id = {slot.grade_id: slot for slot in slots}
        self._words = functools.cache(lambda text: set(_WORD.findall(text)))
        self._binding: dict[str, list[str]] = defaultdict(list)
        for slot in self._own():
            for names in _BINDING.findall(slot.source) if slot.kind == "code" else ():
                for name in _WORD.findall(" ".join(names)):
                    self._binding[name].append(slot.source.strip())

    def signs(self, item: Item) -> list[Sign]:
        return self._signs.get(item.answer_cell or item.cell, [])

    def digest(self, item: Item) -> str:
        """Identify an answer: what is in its cell, and all that may be part of it elsewhere."""
        if not (signs := self.signs(item)):
            return self._in_notebook(item)
        files = {sign.file: self._others[sign.file] for sign in signs if sign.file}
        texts = [(sign.text, sign.attachments) for sign in signs]
        return digest(self._in_notebook(item), texts, files_digest(files))

    def _in_notebook(self, item: Item) -> str:
        """Identify its cell and, if that is code, all the student's code that it uses."""
        if not (slot := self._by_id.get(item.answer_cell)) and item.kind is Kind.WRITTEN:
            return digest(*map(_content, self._own()), self._modules)  # A task, done anywhere.
        text = _content(slot) if slot and not slot.untouched else ""
        if slot and slot.kind != "code":
            return digest(text)
        test = self._by_id.get(item.cell)
        used = self._used(item.answer_cell, text, test.source if test else "")
        return digest(text, sorted(used), self._modules)

    def _own(self) -> list[Slot]:
        return [s for s in self._slots if not (s.untouched or (s.release and s.release.locked))]

    def _used(self, *texts: str) -> set[str]:
        found: set[str] = set()
        seen: set[str] = set()
        pending = list(texts)
        while pending:
            for word in self._binding.keys() & self._words(pending.pop()) - seen:
                seen.add(word)
                pending += (fresh := set(self._binding[word]) - found)
                found |= fresh
        return found


def _content(slot: Slot) -> str:
    return slot.source.strip() + (repr(slot.attachments) if slot.attachments else "")
