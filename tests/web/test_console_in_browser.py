"""The real `hilo ui` in a real browser."""

import pytest
from playwright.sync_api import expect

from hilo.capture.projects import of_folder
from hilo.home.settings import agent_settings
from tests.support.conversations import say
from tests.support.homes import write_notes
from tests.support.turns import notes_of
from tests.support.web import chromium, ui_process

pytestmark = pytest.mark.agent(semantic=False, connection="extractive")

SAID = "We decided to deploy the shop on Tuesdays."


@pytest.fixture(scope="module")
def browser():
    with chromium() as it:
        yield it


@pytest.mark.slow
def test_change_a_setting_start_a_run_read_its_diff_and_undo_it(home, agent, browser):
    say(agent, SAID)
    with ui_process() as address, browser.new_page() as page:
        fetched, complaints = [], []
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
        page.get_by_role("link", name="decisions.md:7", exact=True).click()
        assert f"Owner {SAID}" in page.locator("tr.chosen").inner_text()

        light = page.evaluate("getComputedStyle(document.body).backgroundColor")
        page.emulate_media(color_scheme="dark")
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
        page.set_viewport_size({"width": 360, "height": 700})
        root = address.partition("/?")[0]
        for path in (
            "",
            "/inbox",
            *(
                f"/agents/scout{it}"
                for it in ("", "/runs", "/memory", "/conversations", "/conversation?id=c1", "/identity", "/charts")
            ),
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


COLUMNS = [f"a_long_column_name_{number}" for number in range(8)]
SHOP = (
    "# Shop\n\nSee [the hosts](#our-hosts).\n\n"
    + "- Ana does the books.\n- Ben packs the parcels.\n- Rex guards the yard.\n\n"
    + "A paragraph.\n\n" * 30
    + f"## Our hosts\n\n|{'|'.join(COLUMNS)}|\n{'|---' * len(COLUMNS)}|\n|{'|'.join(COLUMNS)}|\n"
)


@pytest.fixture
def opened(browser, agent, console):
    """Open one of the agent's pages at some width. No page that a test comes to may be wider, or break a rule."""
    with browser.new_context(base_url=f"http://127.0.0.1:{console.access.port}") as context:
        page, complaints = context.new_page(), []
        page.set_default_timeout(60_000)
        page.on("console", lambda it: complaints.append(it.text) if "status of 409" not in it.text else None)

        def open_page(path, width):
            page.set_viewport_size({"width": width, "height": 700})
            page.goto(f"/agents/scout/{path}{'&' if '?' in path else '?'}token={console.access.token}")
            return page

        yield open_page
    assert complaints == []


@pytest.mark.slow
@pytest.mark.parametrize("width", [1280, 360])
def test_correct_edit_move_forget_and_add(tree, db, opened, width, tmp_path):
    of_folder(db, str(tmp_path / "shop"))
    write_notes(tree, {"shop.md": SHOP})
    page = opened("memory/note?path=shop.md", width)

    def use(role, name):
        with page.expect_navigation():
            page.get_by_role(role, name=name, exact=True).click()
        assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url

    use("link", "the hosts")
    expect(page.get_by_role("heading", name="Our hosts")).to_be_in_viewport()
    assert page.locator(".scrolls").evaluate("it => (it.scrollLeft = 50, it.scrollLeft)") == 50
    assert page.locator("th").first.bounding_box()["height"] < 50

    use("link", "Change line 5")
    page.get_by_label("It should say").fill("Eva does the books.")
    use("button", "Save")
    assert tree.read("shop.md") == SHOP.replace("Ana", "Eva")
    use("link", "Undo")
    use("button", "Confirm")
    assert tree.read("shop.md") == SHOP

    use("link", "shop.md")
    use("link", "Edit")
    page.get_by_label("Text of the note").fill(typed := SHOP.replace("Ana", "Ida"))
    write_notes(tree, {"shop.md": (newer := SHOP.replace("Ana", "Uma"))})
    use("button", "Save")
    page.go_back()
    assert page.get_by_label("Text of the note").input_value() == typed
    use("button", "Save")
    assert "has changed" in page.get_by_role("alert").inner_text() and tree.read("shop.md") == newer
    use("button", "Save")
    assert tree.read("shop.md") == typed

    use("link", "Change line 6")
    use("link", "Move to a project")
    page.get_by_label("It belongs to").select_option("shop")
    use("button", "Preview")
    use("button", "Move to shop")
    assert "Ben packs" in tree.read("projects/shop/shop.md")

    page.get_by_label("Search memory").fill("yard")
    page.keyboard.press("Enter")
    use("link", "Forget shop.md:6")
    use("button", "Forget it")
    assert "Rex" not in tree.read("shop.md")

    use("link", "Projects")
    use("link", "shop")
    use("link", "Add a memory")
    page.get_by_label("What to remember").fill("Parcels leave at noon.")
    use("button", "Remember")
    assert "project: shop" in page.inner_text("main")


@pytest.mark.slow
def test_the_review_queue_is_worked_through_by_keyboard(tree, opened):
    write_notes(tree, {"a.md": "[Ovens](gone.md)", "b.md": "[Flour](gone.md)", "c.md": "[Vans](gone.md)"})
    page = opened("review", 1280)
    keyboard = page.context.new_cdp_session(page)

    def press(key):
        if not key.startswith("Alt+"):
            return page.keyboard.press(key)
        # Playwright sends no character with Alt, as a real keyboard does and an access key needs.
        typed = {"type": "char", "modifiers": 1, "text": key[-1], "unmodifiedText": key[-1]}
        return keyboard.send("Input.dispatchKeyEvent", typed)

    for keys, then in (
        (["Alt+j"], "Finding 2 of 3"),
        (["Enter"], "Finding 2 of 2"),
        (["Tab", "Enter"], "Finding 1 of 1"),
        (["Alt+a"], "Nothing needs a look"),
    ):
        expect(page.locator("button.primary")).to_be_focused()
        for key in keys:
            press(key)
        page.get_by_text(then).wait_for()
    assert ["gone" in tree.read(f"{name}.md") for name in "abc"] == [False, False, True]
