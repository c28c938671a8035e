"""course.toml. A plain nbgrader course has none, and gets the defaults."""

import dataclasses
from pathlib import Path

import msgspec

from autograder.errors import UserError
from autograder.sandbox.profile import Limits

FORMAT = 1


class Sandbox(msgspec.Struct, forbid_unknown_fields=True):
    """`subprocesses` left unset allows them only where the instructor's own notebook starts any."""

    subprocesses: bool | None = None
    readable: list[str] = []


class Settings(msgspec.Struct, forbid_unknown_fields=True):
    format: int = FORMAT
    secret: str = ""
    limits: dict[str, float] = {}
    sandbox: Sandbox = msgspec.field(default_factory=Sandbox)


def load_settings(path: Path) -> Settings:
    if not path.exists():
        return Settings()
    try:
        table = msgspec.toml.decode(path.read_text("utf-8-sig"))
        if isinstance(table.get("format"), int) and table["format"] > FORMAT:
            raise ValueError("it was written by a newer sml-course. Upgrade this one")
        settings = msgspec.convert(table, Settings)
        known = [field.name for field in dataclasses.fields(Limits)]
        if unknown := settings.limits.keys() - set(known):
            raise ValueError(f"there is no limit called {unknown.pop()}. See docs/security.md")
        msgspec.convert(settings.limits, Limits, strict=False)
    except (msgspec.MsgspecError, ValueError) as error:
        raise UserError(f"{path.name}: {error}") from None
    return settings
