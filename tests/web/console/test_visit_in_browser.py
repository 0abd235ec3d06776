"""What a real browser does to forms: Back restores the typing into a page that it has loaded anew."""

import pytest

from hilo.home.settings import agent_settings
from tests.support.cli import hilo
from tests.support.web import chromium

pytestmark = pytest.mark.agent(semantic=False, connection="extractive")


@pytest.mark.slow
def test_forms_keep_their_typing_and_their_guard_through_back(home, agent, console):
    section = home.root / "identity/voice.md"
    hilo("identity", "edit", "voice", stdin="Be brief.\n")
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 360, "height": 700})
        page.set_default_timeout(90_000)
        page.goto(console.access.url(console.access.token))

        def press(name, role="button"):
            with page.expect_navigation():
                page.get_by_role(role, name=name, exact=True).click()
            assert page.evaluate("document.documentElement.scrollWidth") <= 360

        page.get_by_label("Select scout").check()
        press("Edit the selected agents")
        page.get_by_label("Pause the schedule").check()
        page.get_by_label("Connection").select_option("claude-code")
        press("Save")
        press("Cancel", "link")
        page.get_by_label("Batch limit").fill("3")
        press("Save")
        press("Confirm")
        saved = agent_settings(home, "scout")
        assert (saved.paused, saved.connection, saved.batch_limit) == (True, "claude-code", 3)

        press("Identity", "link")
        box = page.get_by_label("Text of voice")
        box.fill("Be blunt.")
        section.write_text("Be warm.\n")
        for _ in range(2):
            press("Save")
            assert "has changed since you opened it" in page.get_by_role("alert").inner_text()
            assert (box.input_value(), section.read_text()) == ("Be blunt.", "Be warm.\n")
            page.go_back()
            assert box.input_value() == "Be blunt."
        press("Save")
        press("Replace it with my text")
    assert section.read_text() == "Be blunt.\n"
