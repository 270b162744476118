"""The page in a browser: troubleshooting, and the journal."""

import os

import pytest
from fastapi.testclient import TestClient

import expert
from tests.pumps import SOURCE

pytestmark = pytest.mark.slow

PHONE = {"width": 360, "height": 700}
TRIED = "Tried that, and it was not it"


@pytest.fixture
def journal(tmp_path):
    return expert.Journal(tmp_path / "advice.db")


def opened(browser, journal, source=SOURCE):
    """A page whose requests go straight to the app."""
    client = TestClient(expert.create_app(expert.loads(source), journal=journal))

    def reply(route):
        request = route.request
        response = client.request(request.method, request.url, content=request.post_data, headers=request.headers)
        route.fulfill(status=response.status_code, headers=dict(response.headers), body=response.content)

    page = browser.new_page(viewport=PHONE)
    page.set_default_timeout(10_000)
    page.route("**/*", reply)
    page.goto(str(client.base_url))
    return page


def reach(page, verdict):
    """Answers for a dry pump that sounds like gravel, until this verdict is shown."""
    shown = page.locator(".verdict h2", has_text=verdict)
    while True:
        shown.or_(page.locator("#question")).wait_for()
        if shown.count():
            return
        concept = page.locator("#question").get_attribute("data-concept")
        page.locator("button[value=gravel], button[value=no]").click()
        page.locator(f"form[data-concept={concept}]").wait_for(state="detached")


def test_without_a_journal_it_says_so_and_rules_out_to_the_end(browser):
    page = opened(browser, None)
    for verdict in ("cavitation", "worn bearing", "<b>seal</b>"):
        reach(page, verdict)
        assert not page.get_by_text("That was it").count()
        page.get_by_text(TRIED).click()
    page.get_by_text("Nothing is left to try").wait_for()
    assert "<b>seal</b>" in page.locator(".verdict li").all_inner_texts()
    assert "not stored" in page.inner_text("footer") and "journal" not in page.inner_text("body")
    page.get_by_text("Bring them back").click()
    reach(page, "cavitation")


def test_a_case_has_one_entry_through_troubleshooting_and_its_id_is_printed(browser, journal):
    page = opened(browser, journal)
    reach(page, "cavitation")
    assert "kept in this service's journal" in page.inner_text("header") and "not stored" not in page.inner_text("body")
    page.get_by_text("That was it").click()
    page.locator("#entry").get_by_text("fault is cavitation").wait_for()
    page.get_by_text(TRIED).click()
    reach(page, "worn bearing")
    (entry,) = journal.entries()
    assert (entry.answers["fault"], entry.outcome) == ("not cavitation", None)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    page.emulate_media(media="print")
    assert page.get_by_text(entry.id).is_visible()


def test_starting_again_begins_another_entry_and_undo_returns_to_the_first(browser, journal):
    page = opened(browser, journal)
    reach(page, "cavitation")
    for step in ("Start again", "Undo", "Start again"):
        page.get_by_text(step).click()
        page.locator("#entry").wait_for(state="visible" if step == "Undo" else "hidden")
    assert len(journal) == 1
    reach(page, "cavitation")
    assert len(journal) == 2


def test_an_outcome_is_given_later_by_its_id_and_may_be_new(browser, journal):
    id = journal.record(expert.loads(SOURCE), {"noise": "whine"})
    page = opened(browser, journal)
    page.get_by_text("an earlier case").click()
    page.get_by_label("Its id").press_sequentially("1")  # which is also the key of the first choice
    page.get_by_label("What it turned out to be").select_option(label="Something else…")
    page.get_by_label("In your own words").fill("<i>bent</i> shaft")
    page.get_by_text("Record the outcome").click()
    page.get_by_text("has no entry 1").wait_for()
    page.get_by_label("Its id").fill(f" {id} ")
    page.get_by_text("Try again").click()
    page.get_by_text("fault is <i>bent</i> shaft. The knowledge base lacks this").wait_for()
    assert journal[id].outcome == {"fault": "<i>bent</i> shaft"} and page.locator("#told").is_hidden()


def test_a_failed_write_is_shown_and_tried_again(browser, journal):
    page = opened(browser, journal)
    os.chmod(journal, 0o400)
    reach(page, "cavitation")
    assert "read-only" in page.inner_text("#unwritten") and page.locator("#entry").is_hidden()
    os.chmod(journal, 0o600)
    page.get_by_text("Try again").click()
    page.locator("#entry select").select_option(label="worn bearing")
    os.chmod(journal, 0o400)
    page.locator("#entry").get_by_text("Record the outcome").click()
    page.locator("#entry form").get_by_text("read-only").wait_for()
    os.chmod(journal, 0o600)
    page.get_by_text("Try again").click()
    page.get_by_text("Outcome recorded: fault is worn bearing.").wait_for()
    assert [entry.outcome for entry in journal.entries()] == [{"fault": "bearing"}]
