"""The zip that goes out with a graded notebook: the runtime, public cases and statements."""

import hashlib
import io
import zipfile
from pathlib import Path
from typing import Any

from autograder import runtime
from autograder.authoring.content import Homework
from autograder.authoring.exercise import PUBLIC_SEED
from autograder.authoring.notebook import Notebook, notebook_json
from autograder.questions import Variant, wording
from autograder.runtime import codec
from autograder.runtime.checker import VARIANTS
from autograder.runtime.frozen import FORMAT

_ENTRY = '''"""The checks of one homework."""

from autograder.runtime.frozen import open_checks
'''


def statement_digest(variant: Variant) -> str:
    """Identify what a student was shown, so that grading can tell if the question has changed."""
    return hashlib.sha256(variant.statement.encode()).hexdigest()[:12]


def statement_digests(homework: Homework, name: str, secret: str) -> list[str]:
    return [statement_digest(homework.variant(name, i, secret)) for i in range(VARIANTS)]


def checks_zip(homework: Homework, secret: str, stub: Notebook) -> bytes:
    index: dict[str, Any] = {"format": FORMAT, "exercises": list(homework.exercises), "digests": {}}
    data: dict[str, Any] = {"index": index, "notebook": notebook_json(stub)}
    for name, exercise in homework.exercises.items():
        data[f"exercises/{name}"] = exercise.suite(PUBLIC_SEED)
    for name, question in homework.hand.items():
        variants = [homework.variant(name, i, secret) for i in range(VARIANTS)]
        statements = (wording.typed_statement(question, variant) for variant in variants)
        data[f"statements/{name}"] = [(shown.text, shown.html) for shown in statements]
        data[f"forms/{name}"] = [variant.fields for variant in variants]
        index["digests"][name] = list(map(statement_digest, variants))

    files = {
        f"checks/{name}.json": codec.dumps(value, records=True) for name, value in data.items()
    }
    files["autograder/__init__.py"] = _ENTRY
    home = Path(runtime.__file__).parent
    for path in sorted(home.rglob("*.py")):
        files[f"autograder/runtime/{path.relative_to(home).as_posix()}"] = path.read_text("utf-8")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in files.items():
            # ZipInfo's fixed date makes the same content give the same bytes.
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
