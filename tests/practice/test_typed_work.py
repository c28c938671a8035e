"""Each way of losing what was typed, in a drill and in an exam, in Chromium."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from autograder.errors import UnavailableError
from autograder.practice import exams
from autograder.store.practice import PracticeRows
from tests.support.browsers import chromium_settings

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.slow

DRILL = "/drill/hw01_sums/every_kind/1"
THIRD, CORNER = '[name$=":third"]', '[name$=":table.0.0"]'


@pytest.fixture
def exam(client):
    return client.post("/exams", data={"topic": "sums", "minutes": "22", "seed": "5"}).location


@pytest.fixture(params=["drill", "exam"])
def url(request, site):
    return site.url + (DRILL if request.param == "drill" else request.getfixturevalue("exam"))


def opened(profile, url):
    page = profile.new_page()
    page.goto(url)
    return page


def type_some(page):
    page.locator(THIRD).press_sequentially("-3/8")
    page.check('[name$=":sign"][value="minus"]')
    page.select_option('[name$=":grid.1.0"]', "b")
    for option in "xz":
        page.check(f'[name$=":pair"][value="{option}"]')


def expect_typed(page):
    expect(page.locator(THIRD)).to_have_value("-3/8")
    expect(page.locator('[name$=":grid.1.0"]')).to_have_value("b")
    for name, value in [("sign", "minus"), ("pair", "x"), ("pair", "z")]:
        expect(page.locator(f'[name$=":{name}"][value="{value}"]')).to_be_checked()
    expect(page.locator("input:checked")).to_have_count(3)


def expect_status(page, text):
    expect(page.locator("#saving")).to_contain_text(re.compile(f"^{text}"))


def expect_all_sent(page):
    for _ in range(300):
        if not page.evaluate("localStorage.length"):
            return
        page.wait_for_timeout(50)
    pytest.fail("the browser still holds entries")


def hand_in(page):
    page.locator(".exam-bar button").click()
    page.get_by_text("Hand in and see marks").click()


def test_a_reload_back_and_a_closed_tab_lose_nothing(page, url, new_profile):
    page.goto(url)
    type_some(page)
    page.reload()
    expect_typed(page)
    page.fill(CORNER, "12")
    page.get_by_role("link", name="Progress").click()
    page.wait_for_url("**/progress")
    page.go_back()
    expect_typed(page)
    expect(page.locator(CORNER)).to_have_value("12")
    page.locator(CORNER).press_sequentially("34")
    typed = page.input_value(CORNER)
    page.goto("about:blank")
    page.close()
    elsewhere = opened(new_profile(), url)
    expect_typed(elsewhere)
    expect(elsewhere.locator(CORNER)).to_have_value(typed)


def test_two_tabs_show_the_same_entries(page, url):
    page.goto(url)
    second = opened(page.context, url)
    type_some(page)
    expect_typed(second)
    second.fill(THIRD, "7")
    expect(page.locator(THIRD)).to_have_value("7")
    expect_status(page, "Saved, with changes from another tab")
    expect(page.locator(".uncounted")).to_have_count(0)


def test_what_another_browser_typed_over_unawares_is_kept_and_shown(page, url, new_profile):
    page.goto(url)
    other = opened(new_profile(), url)
    other.context.set_offline(True)
    page.fill(THIRD, "<b>1/2")
    expect_status(page, "Saved")
    other.fill(THIRD, "3/4")
    other.context.set_offline(False)
    for tab in (other, page):
        expect(tab.locator(".uncounted code")).to_have_text("<b>1/2")
        expect(tab.locator(THIRD)).to_have_value("3/4")
    page.reload()
    expect(page.locator(".uncounted code")).to_have_text("<b>1/2")


def test_a_reload_while_the_server_is_stopped_loses_nothing(page, url, site, new_profile):
    page.goto(url)
    site.stop()
    type_some(page)
    expect_status(page, "Not saved")
    if "exams" in url:
        hand_in(page)
        expect(page.get_by_text("Not handed in yet")).to_be_visible()
    else:
        page.get_by_role("button", name="Check").click()
        expect_status(page, "Not ")
        assert page.url == url
    with pytest.raises(Exception, match="CONNECTION_REFUSED"):
        page.reload()
    tab = page.context.new_page()
    page.close()
    site.start()
    tab.goto(url)
    expect_typed(tab)
    expect_all_sent(tab)
    expect_typed(opened(new_profile(), url))


def test_a_browser_closed_while_the_server_is_stopped_loses_nothing(
    driver, url, site, page, tmp_path
):
    def launch():
        return driver.chromium.launch_persistent_context(
            tmp_path / "profile", **chromium_settings()
        )

    with launch() as profile:
        tab = opened(profile, url)
        site.stop()
        type_some(tab)
    site.start()
    with launch() as profile:
        expect_all_sent(opened(profile, site.url))
    page.goto(site.url)
    page.get_by_role("link", name=re.compile("Carry on|Continue")).click()
    expect_typed(page)


def test_a_browser_without_storage_saves_and_says_to_stay(page, url, site):
    page.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw Error() }})")
    page.goto(url)
    site.stop()
    type_some(page)
    expect(page.locator("#saving")).to_contain_text("Keep this page open")
    site.start()
    expect_status(page, "Saved")
    page.reload()
    expect_typed(page)


def test_a_store_that_fails_says_why_and_is_tried_again(page, site, monkeypatch):
    def fail(*_, **__):
        raise UnavailableError("the disk is full")

    page.goto(site.url + DRILL)
    with monkeypatch.context() as patch:
        patch.setattr(PracticeRows, "put", fail)
        type_some(page)
        expect_status(page, "Not saved: The disk is full")
    expect_status(page, "Saved")
    page.reload()
    expect_typed(page)


def test_back_and_forward_after_not_marked_yet_show_the_entries(page, site):
    page.goto(site.url + DRILL)
    type_some(page)
    page.get_by_role("button", name="Check").click()
    expect(page.get_by_text("Not marked yet")).to_be_visible()
    page.get_by_role("link", name="Progress").click()
    page.wait_for_url("**/progress")
    for move in (page.go_back, page.go_back, page.go_forward, page.reload):
        move()
        expect_typed(page)


def test_an_opened_hint_is_remembered(page, site, new_profile):
    page.goto(site.url + DRILL)
    page.get_by_text("Hint").click()
    expect_status(page, "Saved")
    expect(opened(new_profile(), page.url).get_by_text("Read it off.")).to_be_visible()


def test_enter_ticks_an_option_and_never_checks_the_answer(page, site):
    page.goto(site.url + DRILL)
    for control in ('[name$=":pair"][value="z"]', '[name$=":pair"][value="none"]'):
        page.press(control, "Enter")
        expect(page.locator(control)).to_be_checked()
    page.goto(f"{site.url}/drill/hw01_sums/truth/1")
    page.press('[value="true"]', "Enter")
    expect(page.locator('[value="true"]')).to_be_checked()
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Check")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#verdict")).to_contain_text("Right")


def test_entries_for_a_drill_finished_in_another_browser_are_shown(page, site, client):
    page.goto(site.url + DRILL)
    site.stop()
    page.fill(THIRD, "22/7")
    client.post(DRILL, data={"give_up": "1"})
    site.start()
    expect(page.locator("#verdict")).to_contain_text("Given up")
    expect(page.locator(".uncounted code")).to_have_text("22/7")


def test_handing_in_waits_for_a_stopped_server(page, site, exam):
    page.goto(site.url + exam)
    site.stop()
    page.check('[value="true"]')
    hand_in(page)
    expect(page.get_by_text("Not handed in yet")).to_be_visible()
    site.start()
    expect(page.locator("#total")).to_have_text("1 of 9 points")


@pytest.mark.parametrize("meanwhile", ["left open", "closed", "closed, then the first page"])
def test_a_deadline_that_passes_while_the_server_is_stopped(page, site, exam, clock, meanwhile):
    page.goto(site.url + exam)
    page.fill(CORNER, "5")
    expect_status(page, "Saved")
    site.stop()
    page.fill(THIRD, "22/7")
    page.check('[value="true"]')
    if meanwhile != "left open":
        page.goto("about:blank")
    clock.now += 3600
    site.start()
    if meanwhile == "closed":
        page.goto(site.url + exam)
    elif meanwhile != "left open":
        page.goto(site.url)
        page.get_by_role("link", name="See them").click()
    expect(page.locator("#uncounted")).to_contain_text("not counted")
    expect(page.locator(".uncounted code")).to_have_text(["true", "22/7"])
    expect(page.locator(".uncounted").first).to_contain_text("would have earned 1 of 1")
    expect(page.locator("#total")).to_have_text("0 of 9 points")


def test_an_exam_is_marked_when_its_time_is_up(page, site, exam, clock):
    clock.now += 22 * 60
    page.goto(site.url + exam)
    page.check('[value="true"]')
    expect_status(page, "Saved")
    clock.now += 3
    expect(page.locator(".score")).to_contain_text("time ran out")
    expect(page.locator("#total")).to_have_text("1 of 9 points")


def test_entries_for_a_discarded_exam_are_shown_until_dismissed(page, site, exam, learner):
    page.goto(site.url + exam)
    exams.discard_exam(learner, 1)
    page.fill(THIRD, "<b>22/7")
    expect_status(page, "Not saved. There is no such exam")
    page.goto(site.url)
    expect(page.locator("#notices code")).to_have_text("<b>22/7")
    page.get_by_text("Dismiss").click()
    expect_all_sent(page)


def test_a_double_click_starts_one_exam_which_can_be_discarded(page, site, learner):
    page.goto(f"{site.url}/exams")
    page.get_by_text("Start the clock").dblclick(delay=30)
    expect(page).to_have_url(f"{site.url}/exams/1")
    assert len(exams.running_exams(learner)) == 1
    page.get_by_text("Discard this exam").click()
    page.get_by_text("Discard it").click()
    page.wait_for_url("**/exams")
    assert not exams.running_exams(learner)


def test_an_exam_can_be_sat_without_scripts(site, exam, new_profile):
    page = opened(new_profile(java_script_enabled=False), site.url + exam)
    page.check('[value="true"]')
    page.locator(".exam-bar button").click()
    expect(page.locator("#total")).to_have_text("1 of 9 points")


@pytest.mark.parametrize("zone", ["Pacific/Auckland", "America/Los_Angeles"])
def test_a_review_falls_due_at_the_browsers_midnight(site, clock, new_profile, zone):
    page = new_profile(timezone_id=zone).new_page()

    def due_at(day, hour, minute):
        clock.now = datetime(2030, 3, day, hour, minute, tzinfo=ZoneInfo(zone)).timestamp()
        page.goto(f"{site.url}/review")
        return page.get_by_text("Start the review").count() == 1

    assert not due_at(4, 0, 5)
    page.goto(f"{site.url}/drill/hw01_sums/truth/1")
    page.get_by_text("Give up").click()
    expect(page.locator("#verdict")).to_be_visible()
    assert not due_at(4, 23, 55)
    assert due_at(5, 0, 5)
    page.get_by_text("Start the review").click()
    page.get_by_role("button", name="Skip").click()
    expect(page.get_by_text("Nothing is due today")).to_be_visible()
    assert not due_at(5, 23, 55)
    assert due_at(6, 0, 5)
