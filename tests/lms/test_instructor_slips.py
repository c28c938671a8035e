"""An instructor's natural slips get a message that says what to do."""

from importlib.metadata import version

import pytest

from autograder.cli import main
from tests.support import TOY


@pytest.mark.parametrize(
    "tables, cause",
    [
        ('[late]\ntimezone = "UTC"', "timezone is under [late]"),
        ('[homework.hw99]\ntimezone = "UTC"', "timezone is under [homework.hw99]"),
        ('[homework.hw99]\ndue = "1 Feb"', "in [homework.hw99], '1 Feb' is not a time"),
        ('[homework]\ndue = "2027-02-01"', "[homework] needs a homework's name"),
    ],
)
def test_the_table_at_fault_is_named(desk, tables, cause):
    desk.configure(tables)
    assert cause in desk.refused("status")


def test_an_extension_with_no_due_date_is_pointed_out(desk):
    desk.configure("[homework.hw99]\nextensions = { ada = 2 }")
    assert "has extensions, but no `due`" in desk.sml("status")


def test_a_subfolder_points_to_its_course(desk, monkeypatch):
    monkeypatch.chdir(desk.root / "source_notebooks")
    assert f"Go up to {desk.root}" in desk.refused("status")


def test_a_lone_notebook_is_not_taken_for_a_damaged_zip(desk):
    assert "Put it in a folder" in desk.refused("collect", TOY, desk.write("ada.ipynb", "{}"))


def test_any_of_a_students_ids_regrades_them(graded):
    assert "Graded 1 of 1" in graded.sml("grade", TOY, "--student", "ada")
    assert "no submission" in graded.refused("grade", TOY, "--student", "eve")


def test_work_within_its_extension_is_not_called_late(graded):
    graded.configure(
        '[homework.hw99]\ndue = "2027-02-01"\nextensions = { bob = 2 }\n'
        'handed_in = { bob = "2027-02-02" }'
    )
    assert graded.export()[0]["0027"]["notes"] == ""


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"sml {version('sml-course')}\n"
