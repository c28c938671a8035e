"""Blackboard's zip: TITLE_USERNAME_attempt_TIME_FILE, with "attempt" in the site's language."""

import itertools
import re
from datetime import datetime

from autograder.course.receipts import Receipt, Sender
from autograder.lms.deliveries import (
    WRAPPERS,
    Delivery,
    Matches,
    Names,
    UnknownLayout,
    named_by,
    short_text,
)
from autograder.lms.download import Download

_PATTERN = re.compile(
    WRAPPERS + r"(?P<label>(?P<head>[^/]+?)_(?P<word>[^/_\d]+)_(?P<time>\d{4}(?:-\d\d){5}))"
    r"(?:\.txt|_(?P<file>[^/]+))"
)
_NAME_LINE = re.compile(
    r"[^:：\n]*[:：]\s*(?P<name>.*?)\s*[(（](?P<username>[^\s()]+)[)）]\s*(\n|$)"
)


def read_deliveries(download: Download, names: Names) -> list[Delivery]:
    matches = named_by(_PATTERN, download)
    senders = _senders(matches, names)
    deliveries: dict[str, Delivery] = {}
    with_files = {match["head"] for _, match in matches if match["file"]}
    for file, match in matches:
        # Text typed into Blackboard is in its receipt, which is kept if there is nothing else.
        if match["file"] or match["head"] not in with_files:
            try:
                time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
            except ValueError:
                raise UnknownLayout(file.path, f"{match['time']} is not a time") from None
            receipt = Receipt(senders[match["head"]], time=time)
            delivery = deliveries.setdefault(match["label"], Delivery(receipt))
            delivery.files.setdefault(match["file"] or "receipt.txt", file)
    for file, match in matches:
        if not match["file"] and match["head"] in with_files:
            del download.files[file.path]
            if match["label"] not in deliveries:
                download.left_out[file.path] = "it is the receipt of an attempt with no files"
    return list(deliveries.values())


def _senders(matches: Matches, names: Names) -> dict[str, Sender]:
    """Split each TITLE_USERNAME. Both may hold underscores, and a receipt settles it."""
    certain: dict[str, Sender] = {}
    for file, match in matches:
        line = _NAME_LINE.match("" if match["file"] else short_text(file))
        if line and match["head"].endswith(f"_{line['username']}"):
            certain[match["head"]] = Sender("Blackboard", line["username"], line["name"])
    titles = {head.removesuffix(sender.key) for head, sender in certain.items()}
    titles.add(f"{names.homework}_")
    doubtful = [(file, match) for file, match in matches if match["head"] not in certain]
    letters = zip(*(match["head"] for _, match in doubtful), strict=False)
    shared = "".join(same[0] for same in itertools.takewhile(lambda c: len(set(c)) == 1, letters))
    senders = dict(certain)
    for file, match in doubtful:
        head = match["head"]
        if match["word"] != doubtful[0][1]["word"] or (
            "_" not in head and match["word"] != "attempt"
        ):
            raise UnknownLayout(file.path, "it is not clear which part is the student's username")
        title = max(filter(head.startswith, titles), key=len, default="")
        if title:
            username = head.removeprefix(title)
        else:
            endings = [head[found.end() :] for found in re.finditer("_", head)]
            known = next(filter(names.students.by_id, endings), None)
            username = known or head[shared.rfind("_") + 1 :]
            if not known and "_" not in shared and "_" in head:
                raise UnknownLayout(file.path, "the title is not that of the other files")
        senders[head] = Sender("Blackboard", username)
    return senders
