import shutil

import pytest

from autograder.practice import exams, progress
from autograder.practice.bank import Bank
from autograder.practice.web import create_app

SETUP = {"exam": "topics", "topic": "hw01_sums", "minutes": "22", "seed": "5"}


@pytest.fixture
def questions(client, store):
    """Start exam 1, which sets each of the three types. Return them by name, with positions."""
    assert client.post("/exams", data=SETUP).location == "/exams/1"
    found = {q.sheet.question: (i, q) for i, q in enumerate(exams.questions_of(store, 1))}
    assert len(found) == 3
    return found


def right(position, question):
    return {f"{position}:{cell}": text for cell, text in question.solution.answers.items()}


def carried_slip(position, question):
    n = int(question.solution.answers["row.0"]) // 2
    return {f"{position}:row.{i}": m * n for i, m in enumerate((2, 5, 10, 20))}


def release(course, store, clock, old, new):
    path = course / "source_notebooks" / "hw01_sums" / "questions.py"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    return create_app(Bank.for_folder(course), store, clock).test_client()


def test_no_key_reaches_the_browser_before_handing_in(client, questions):
    position, doubling = questions["doubling"]
    saves = [
        client.post("/exams/1/answers", data={f"{position}:row.0": typed}).json
        for typed in (doubling.solution.answers["row.0"], "1")
    ]
    assert saves[0] == saves[1]
    during = "".join(client.get(page).text for page in ("/exams/1", "/exams", "/progress"))
    client.post("/exams/1/hand-in")
    after = client.get("/exams/1").text
    for secret in (doubling.solution.answers["row.3"], "Twice over", "halves", "title that tells"):
        assert secret not in during
        assert secret in after
    assert doubling.seed not in during


def test_saves_merge_and_report_unreadable_entries(client, questions):
    position, _ = questions["doubling"]
    client.post("/exams/1/answers", data={f"{position}:row.0": "3/8"})
    saved = client.post("/exams/1/answers", data={f"{position}:row.1": "1,000", "99:x": "1"})
    assert list(saved.json["unreadable"][str(position)]) == ["row.1"]
    page = client.get("/exams/1").text
    assert 'value="3/8"' in page
    assert "could mean" in page


def test_the_marked_paper_says_why_an_unreadable_entry_earned_nothing(client, questions):
    position, _ = questions["doubling"]
    client.post("/exams/1/hand-in", data={f"{position}:row.1": "1,000"})
    assert "could mean" in client.get("/exams/1").text


def test_the_server_keeps_the_clock(client, store, clock, questions):
    clock.now += 21 * 60
    assert (
        client.post("/exams/1/answers", data=right(*questions["truth"])).json["seconds_left"] == 60
    )
    clock.now += 70
    assert client.post("/exams/1/answers", data=right(*questions["doubling"])).status_code == 409
    client.post("/exams/1/hand-in", data=right(*questions["doubling"]))
    assert exams.find_exam(store, 1).earned == 1
    assert "time ran out" in client.get("/exams/1").text


def test_handing_in_counts_answered_questions_once_and_says_what_to_study(client, store, questions):
    form = carried_slip(*questions["doubling"]) | right(*questions["truth"])
    client.post("/exams/1/hand-in", data=form)
    page = client.post(
        "/exams/1/hand-in", data=right(*questions["doubling"]), follow_redirects=True
    )
    assert "4 of 9 points" in page.text
    assert progress.attempt_count(store) == 2
    advice = page.text.partition("What to study next")[2].partition("</ul>")[0]
    assert advice.index("/every_kind") < advice.index("/doubling")
    assert "/truth" not in advice


def test_a_marked_exam_is_unchanged_by_a_release(client, course, store, clock, questions):
    client.post("/exams/1/hand-in", data=carried_slip(*questions["doubling"]))
    before = client.get("/exams/1").text
    assert release(course, store, clock, "1000, 9000", "10, 90").get("/exams/1").text == before


def test_a_marked_exam_outlives_its_topic(client, course, store, clock, questions):
    client.post("/exams/1/hand-in", data=carried_slip(*questions["doubling"]))
    before = client.get("/exams/1").text.partition("Your paper")[2]
    folder = course / "source_notebooks"
    shutil.move(folder / "hw01_sums", folder / "hw02_other")
    later = create_app(Bank(folder), store, clock).test_client()
    assert before in later.get("/exams/1").text
    clock.now += 10**7
    assert [later.get(page).status_code for page in ("/", "/review", "/progress")] == [200] * 3


def test_an_open_exam_is_marked_as_it_was_shown(client, course, store, clock, questions):
    client.post("/exams/1/answers", data=carried_slip(*questions["doubling"]))
    before = client.get("/exams/1").text
    later = release(course, store, clock, "1000, 9000", "10, 90")
    assert later.get("/exams/1").text == before
    page = later.post(
        "/exams/1/hand-in", data=right(*questions["every_kind"]), follow_redirects=True
    )
    assert "7 of 9 points" in page.text
    assert page.text.count("key stored at the start") == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"topic": []}, "choose a topic"),
        ({"topic": "hw99"}, "no topic called"),
        ({"minutes": "5"}, "from 10 to 240"),
        ({"seed": "abc"}, "seed must be a whole number"),
        ({"seed": "9" * 30}, "at most 18 digits"),
    ],
)
def test_a_bad_setup_is_explained(client, store, change, message):
    page = client.post("/exams", data=SETUP | change)
    assert page.status_code == 422
    assert message in page.text
    assert not exams.running_exams(store)
