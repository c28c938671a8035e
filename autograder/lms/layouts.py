"""Sorting a download's files into attempts, by how each LMS names them."""

import contextlib
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime

from autograder.course.receipts import Lms, Receipt, Sender
from autograder.grading.grader import parse_timestamp
from autograder.grading.intake import BOOKKEEPING
from autograder.lms.download import DAMAGED, Download, File

_FOLDERS = r"(?:[^/]*/)*?"
_PATTERNS: dict[Lms, re.Pattern[str]] = {
    "Moodle": re.compile(
        _FOLDERS
        + r"(?P<label>(?P<name>[^/]*?)_(?P<key>\d+)_assignsubmission_file)(?:_?/|_)(?P<file>.+)"
    ),
    "Blackboard": re.compile(
        _FOLDERS + r"(?P<head>[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>[^/]+))"
    ),
    "Canvas": re.compile(
        _FOLDERS + r"(?P<label>(?:(?P<late_anon>LATE_)?(?P<anon>anon_[A-Za-z0-9]{5})|"
        r"(?P<name>[^/ A-Z]*?)(?P<late>_LATE|_late)?_(?P<key>\d{1,18}))_(?P<rank>\d{1,18}))_(?P<file>[^/]+)"
    ),
}
_RENUMBERED = re.compile(r"(.+)-\d+(\.[^.]+)")
_WORK = (".ipynb", ".zip", ".ipynb.json", ".ipynb.txt")
_SMALL = 100_000

Matches = list[tuple[File, re.Match[str]]]


@dataclass
class Attempt:
    """`files` are by their names in the student's folder."""

    receipt: Receipt
    files: dict[str, File] = field(default_factory=dict)


@dataclass
class Names:
    """What a download may call things: this homework, its notebooks, and the course's others."""

    name: str
    notebooks: Collection[str]
    others: Collection[str]


def sort_download(download: Download, homework: Names) -> tuple[Lms, list[Attempt]]:
    """Return the download's kind and its attempts. A file in none is added to `left_out`."""
    lms, matches = _recognise(download)
    if lms == "plain":
        attempts = list(_plain(download, homework))
    else:
        attempts = {"Canvas": _canvas, "Moodle": _moodle, "Blackboard": _blackboard}[lms](
            matches, homework
        )
        for attempt in attempts:
            # A student must not choose their own time of submission.
            for name in [
                name for name in attempt.files if name.lower().partition("/")[0] in BOOKKEEPING
            ]:
                attempt.files[f"uploaded_{name}"] = attempt.files.pop(name)
    taken = {file.path for attempt in attempts for file in attempt.files.values()}
    receipts = {file.path for file, match in matches if not match["file"]}
    worked = {attempt.receipt.label for attempt in attempts}
    for path in download.files.keys() - taken:
        if path not in receipts:
            download.left_out.setdefault(path, "it is not named as a student's file")
        elif posixpath.basename(path).removesuffix(".txt") not in worked:
            download.left_out[path] = "it is the receipt of an attempt with no files"
    return lms, attempts


def _recognise(download: Download) -> tuple[Lms, Matches]:
    """An LMS is recognised if it names most of the notebooks, or most files if there are none."""
    work = {path for path in download.files if _is_work(path)} or download.files.keys()
    for lms, pattern in _PATTERNS.items():
        matches = [
            (f, match) for path, f in download.files.items() if (match := pattern.fullmatch(path))
        ]
        named = [file.path for file, _ in matches if file.path in work]
        # Canvas's download is flat, and its pattern is loose enough to fit a student's own names.
        scattered = lms == "Canvas" and len(set(map(posixpath.dirname, named))) > 1
        if named and 2 * len(named) >= len(work) and not scattered:
            return lms, matches
    return "plain", []


def _is_work(path: str) -> bool:
    return path.lower().endswith(_WORK)


def _canvas(matches: Matches, homework: Names) -> list[Attempt]:
    """A download holds only the latest attempt, but a folder of downloads may hold earlier ones."""
    latest: dict[str, Attempt] = {}
    taken: set[tuple[str, str]] = set()
    earlier = []
    for file, match in sorted(matches, key=lambda pair: -int(pair[1]["rank"])):
        key, name = match["anon"] or match["key"], match["file"]
        late = bool(match["late"] or match["late_anon"])
        receipt = Receipt(
            Sender("Canvas", key, match["name"] or ""), match["label"], late, int(match["rank"])
        )
        attempt = latest.setdefault(key, Attempt(receipt))
        # Canvas adds -1 to the name of a file that the student has uploaded before.
        original = name if name in homework.notebooks else _RENUMBERED.sub(r"\1\2", name)
        if not name.lower().endswith(".ipynb"):
            attempt.files.setdefault(name, file)
            attempt.files.setdefault(original, file)
            continue
        slot = original if original in homework.notebooks or len(homework.notebooks) == 1 else name
        name = original if original in homework.notebooks else name
        if (key, slot) in taken:
            earlier.append(Attempt(receipt, {name: file}))
        else:
            taken.add((key, slot))
            attempt.files[name] = file
            attempt.receipt.label = receipt.label
    return [*latest.values(), *earlier]


def _moodle(matches: Matches, _: Names) -> list[Attempt]:
    attempts: dict[str, Attempt] = {}
    for file, match in matches:
        receipt = Receipt(Sender("Moodle", match["key"], match["name"]), match["label"])
        attempt = attempts.setdefault(match["key"], Attempt(receipt))
        if match["file"] not in (".", ".."):
            attempt.files.setdefault(posixpath.normpath("/" + match["file"])[1:], file)
        attempt.receipt.rank = max(attempt.receipt.rank, file.saved)
    return [attempt for attempt in attempts.values() if attempt.files]


def _blackboard(matches: Matches, homework: Names) -> list[Attempt]:
    """A file's name starts TITLE_USERNAME, and both may hold underscores. A receipt settles it."""
    heads = {match["head"] for _, match in matches}
    names: dict[str, str] = {}
    titles = {f"{homework.name}_"}
    for file, match in matches:
        line = re.match(r"\W*\w+: (.*) \((\S+)\)\s*(\n|$)", "" if match["file"] else _text(file))
        if line and match["head"].endswith(f"_{line[2]}"):
            names[match["head"]] = line[1]
            titles.add(match["head"].removesuffix(line[2]))
    if not names and not all(head.startswith(homework.name + "_") for head in heads):
        shared = os.path.commonprefix(list(heads))
        titles.add(shared[: shared.rfind("_") + 1])
    attempts: dict[str, Attempt] = {}
    for file, match in matches:
        head, label = match["head"], f"{match['head']}_attempt_{match['time']}"
        title = max((title for title in titles if head.startswith(title)), key=len, default="")
        username = head.removeprefix(title) if title else head.rpartition("_")[2]
        if match["file"] not in (None, ".", ".."):
            with contextlib.suppress(ValueError):
                time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
                receipt = Receipt(
                    Sender("Blackboard", username, names.get(head, "")), label, time=time
                )
                attempts.setdefault(label, Attempt(receipt)).files.setdefault(match["file"], file)
    return list(attempts.values())


def _plain(download: Download, homework: Names) -> Iterator[Attempt]:
    """Take STUDENT/..., STUDENT/HW/... and STUDENT.ipynb, inside any folder that wraps them all."""
    paths = _unwrapped({path: path.split("/") for path in download.files}, homework)
    found: dict[str, dict[str, File]] = defaultdict(dict)
    foldered = any(len(parts) > 1 and _is_work(path) for path, parts in paths.items())
    for path, (top, *rest) in paths.items():
        if len(rest) > 1 and rest[0] in homework.others:
            download.left_out[path] = f"it belongs to {rest[0]}"
        elif rest and foldered:
            inner = rest[1:] if len(rest) > 1 and rest[0] == homework.name else rest
            found[top].setdefault("/".join(inner), download.files[path])
        elif not rest and _is_work(top) and (student := _student_of(top, homework)):
            alone = top.endswith(".ipynb") and len(homework.notebooks) == 1
            name = next(iter(homework.notebooks)) if alone else top
            found[student][top if name in found[student] else name] = download.files[path]
    for student, files in found.items():
        receipt = Receipt(Sender("plain", student))
        if stamp := files.get(BOOKKEEPING[0]):
            with contextlib.suppress(ValueError, OverflowError):
                time = parse_timestamp(_text(stamp))
                receipt.time = time.replace(tzinfo=UTC) if time else None
        yield Attempt(receipt, files)


def _unwrapped(paths: dict[str, list[str]], homework: Names) -> dict[str, list[str]]:
    while True:
        work = [parts for path, parts in paths.items() if _is_work(path)]
        if len({parts[0] for parts in work}) != 1 or len(work[0]) == 1:
            return paths
        inside = {parts[1] for parts in work}
        courses_own = {homework.name, *homework.others, *homework.notebooks}
        if inside & courses_own or (len(work) == 1 and len(work[0]) == 2):
            return paths  # The one folder is a student's.
        paths = {path: parts[1:] for path, parts in paths.items() if parts[0] == work[0][0]}


def _student_of(filename: str, homework: Names) -> str:
    """Return "ada" for ada.ipynb, ada (1).ipynb, hw01_ada.ipynb or ada-hw01_regression.ipynb."""
    stem = re.sub(r"(?i)( ?\(\d+\))?\.(ipynb(\.json|\.txt)?|zip)$", "", filename)
    words = {homework.name, homework.name.partition("_")[0]}
    words |= {name.removesuffix(".ipynb") for name in homework.notebooks}
    known = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    return re.sub(rf"(?i)(^|[-_ .]+)({known})(?=$|[-_ .])", "", stem).strip("-_ .")


def _text(file: File) -> str:
    with contextlib.suppress(*DAMAGED):
        return file.read().decode("utf-8-sig", "replace") if file.size < _SMALL else ""
    return ""
