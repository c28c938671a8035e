"""Plain nbgrader courses, unlike one another, made with nbgrader alone."""

import json

from tests.support import code, read_json, run


def tagged(kind, source, name, points=None, solution=False, task=False):
    flags = {"grade": points is not None and not task, "solution": solution, "locked": not solution}
    flags |= {"grade_id": name, "task": task, "schema_version": 3}
    flags |= {} if points is None else {"points": points}
    base = code(source) if kind == "code" else {"cell_type": kind, "source": source}
    return base | {"metadata": {"nbgrader": flags}}


def answer(name, head, body):
    return tagged(
        "code",
        f"{head}\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION",
        name,
        solution=True,
    )


def check(name, source, points=1):
    return tagged("code", source, name, points)


def hidden(source):
    return f"### BEGIN HIDDEN TESTS\n{source}\n### END HIDDEN TESTS"


def make_course(
    folder, notebooks, config="", files=None, source="source", kernel=("python3", "python")
):
    """Write the assignment ps1, and generate it."""
    home = folder / source / "ps1"
    home.mkdir(parents=True)
    (folder / "nbgrader_config.py").write_text(
        f"c = get_config()\nc.CourseDirectory.course_id = 'c'\n{config}"
    )
    metadata = {"kernelspec": {"name": kernel[0], "language": kernel[1], "display_name": kernel[0]}}
    for name, cells in notebooks.items():
        cells = [cell | {"id": f"{name}-{i}"} for i, cell in enumerate(cells)]
        document = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
        (home / f"{name}.ipynb").write_text(json.dumps(document))
    for name, text in (files or {}).items():
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text(text)
    run(folder, "nbgrader", "generate_assignment", "ps1")


def hand_in(
    folder, student, answers, edit=None, files=None, release="release", submitted="submitted"
):
    """Submit each released notebook with these sources in the cells of these ids."""
    home = folder / submitted / student / "ps1"
    home.mkdir(parents=True, exist_ok=True)
    for path in (folder / release / "ps1").glob("*.ipynb"):
        notebook = read_json(path)
        for cell in notebook["cells"]:
            name = cell["metadata"].get("nbgrader", {}).get("grade_id")
            cell["source"] = answers.get(name, cell["source"])
        if edit:
            edit(notebook)
        (home / path.name).write_text(json.dumps(notebook))
    for name, text in (files or {}).items():
        (home / name).write_text(text)
    return home
