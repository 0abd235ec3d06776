"""The real `hilo ui` in a real browser."""

import pytest

from hilo.home.settings import agent_settings
from tests.support.conversations import say
from tests.support.turns import notes_of
from tests.support.web import chromium, ui_process

pytestmark = pytest.mark.agent(semantic=False, connection="extractive")

SAID = "We decided to deploy the shop on Tuesdays."


@pytest.mark.slow
def test_change_a_setting_start_a_run_read_its_diff_and_undo_it(home, agent):
    say(agent, SAID)
    with ui_process() as address, chromium() as browser:
        page, fetched, complaints = browser.new_page(), [], []
        page.set_default_timeout(90_000)
        page.on("request", lambda request: fetched.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(address)

        page.get_by_role("link", name="scout").press("Enter")
        page.get_by_label("Batch limit").fill("3")
        page.keyboard.press("Enter")
        page.get_by_text("Saved for scout: batch limit.").wait_for()

        page.get_by_label("Batch limit").fill("5")
        page.get_by_role("link", name="Consolidate now").click()
        assert "costs nothing" in page.inner_text("main")
        page.get_by_role("button", name="Confirm").click()
        page.get_by_role("link", name="See the run").click()
        assert agent_settings(home, "scout").batch_limit == 3
        line = page.locator("tr.added", has_text=SAID)
        assert "said by the owner" in line.inner_text() and line.locator("q").inner_text() == SAID
        run = page.url

        page.get_by_role("link", name="Memory", exact=True).click()
        page.get_by_label("Search memory").fill("when do we deploy?")
        page.keyboard.press("Enter")
        page.get_by_role("link", name="decisions.md:").click()
        assert f"Owner {SAID}" in page.locator("tr.chosen").inner_text()

        light = page.evaluate("getComputedStyle(document.body).backgroundColor")
        page.emulate_media(color_scheme="dark")
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
        page.set_viewport_size({"width": 360, "height": 700})
        root = address.partition("/?")[0]
        for path in (
            "",
            "/inbox",
            *(f"/agents/scout{it}" for it in ("", "/runs", "/memory", "/identity", "/charts")),
            run,
        ):
            page.goto(path if path == run else root + path)
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, path

        page.get_by_role("link", name="Undo").click()
        page.get_by_role("button", name="Confirm").click()
        page.get_by_text("Undid run").wait_for()
        page.goto(f"{root}/agents/scout")
        page.get_by_text("Saved, then undone").wait_for()
    assert notes_of(agent.tree) == {}
    assert complaints == [] and all(url.startswith(root) for url in fetched)
