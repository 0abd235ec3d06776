"""Projects, their timelines, and conversations."""

from hilo.capture.projects import of_folder
from tests.support.cli import hilo
from tests.support.conversations import talk
from tests.support.homes import write_notes
from tests.support.pages import texts_of
from tests.support.work_sessions import asked, edited, failed, ran, replied, work_in

DECIDED = "We decided to deploy the shop on Tuesdays."


def test_a_project_shows_its_own_notes_instructions_open_work_and_conversations(agent, visit, project, monkeypatch):
    for name in ("shop", "lab"):
        work_in(agent, folder := project(name), asked(f"Mend the {name} export."), replied("Done."))
        monkeypatch.chdir(folder)
        hilo("handover", "write", f"--objective=Finish the {name} import", "--next=Test")
        notes = {"INSTRUCTIONS.md": f"- Lint the {name} first.\n", "x.md": f"# Hosting of the {name}\n"}
        write_notes(agent.tree, {f"projects/{name}/{path}": text for path, text in notes.items()})
    write_notes(agent.tree, {"far.md": "---\nproject: shop\n---\n# Labelled\n", "mine.md": "# About me\n"})
    assert "3 notes" in visit("projects").text
    page = visit("projects").follow("shop")
    for shown in ("Lint the shop first.", "Finish the shop import", "Hosting of the shop", "Labelled", "Mend the shop"):
        assert shown in page.text
    assert "lab" not in page.text and "About me" not in page.text
    write_notes(agent.tree, {f"projects/{name}/y.md": f"[A {name}](gone.md)" for name in ("shop", "lab")})
    assert "Finding 1 of 1" in page.follow("Review it").text and "Finding 1 of 2" in visit("review").text
    general = visit("projects").follow("General").text
    assert "About me" in general and "shop" not in general
    asking = page.follow("Mark as finished")
    monkeypatch.chdir(project("shop"))
    hilo("handover", "write", "--objective=Finish the shop import", "--next=Mend the rounding")
    assert asking.press("Mark as finished").status == 409
    closed = page.follow("Mark as finished").press("Mark as finished")
    assert closed.url.path == page.url.path and "Finish the shop import" not in closed.text
    assert visit("projects/nowhere").status == 404


def test_the_timeline_reaches_every_conversation_once_the_latest_first(agent, db, visit, project):
    its_id = of_folder(db, str(project("shop"))).id
    for number in range(45):
        turns = [("user", f"Mend export number {number}.")] * 8
        talk(agent, *turns, conversation=f"c{number}", project=its_id if number % 2 else None)

    def subjects(page):
        here = [int(it.name.split()[-1]) for it in page.links if it.name.startswith("Mend")]
        return here + (subjects(page.follow("Earlier")) if page.has_link("Earlier") else [])

    assert subjects(visit("conversations")) == list(range(44, -1, -1))
    assert subjects(visit("projects/shop")) == list(range(43, -1, -2))
    assert subjects(visit("projects/general")) == list(range(44, -1, -2))


def test_a_conversation_folds_its_steps_links_to_its_lines_and_can_be_removed(agent, visit, project):
    shop = project("shop")
    steps = [failed("make deploy", "Error: no such host"), edited(shop / "hosts.ini"), ran("make deploy")]
    work_in(agent, shop, asked(DECIDED), *steps, replied("It is **live**."))
    hilo("consolidate")
    page = visit("conversations").follow("deploy the shop")
    assert "<summary>2 commands (1 failed); edited hosts.ini</summary>" in page.html
    assert "Error: no such host" in page.text and "<strong>live</strong>" in page.html
    source = page.follow("decisions.md:")
    assert 'id="cited"' in source.follow("Open the conversation").html

    preview = page.follow("Remove this conversation")
    assert DECIDED in preview.text and "cannot be undone" in preview.text
    removed = preview.press("Remove it", forget="true")
    assert "Its lines are forgotten." in removed.text and "No conversations here" in removed.text
    assert page.again().status == 404 and "Tuesdays" not in "".join(texts_of(agent.tree).values())


def test_a_link_to_a_message_opens_the_page_that_has_it(agent, visit):
    talk(agent, *(("user", f"Remark {number}.") for number in range(1, 161)))
    page = visit("conversation", id="c1", message="message:155")
    assert "Remark 155." in page.html.partition('id="cited"')[2][:300] and "Remark 150." not in page.text
    assert "Remark 150." in page.follow("Previous").text
