import pytest

from tests.support.cli import hilo


@pytest.mark.agent(semantic=False)
@pytest.mark.parametrize(("scope", "name"), [("workspace", "shop"), ("user", "robin")])
def test_log_and_diff_name_the_workspace_or_user_whose_note_changed(shop, scope, name):
    hilo("remember", "Deploys are on Tuesdays.", "-a", "scout", f"--{scope}", name, "--tree", scope)
    assert f"({scope} {name})" in hilo("log", "-a", "scout").out
    assert f"In the notes of the {scope} {name}:" in hilo("diff", "-a", "scout").out
    (note,) = hilo("log", "-a", "scout", "--json").json["revisions"][0]["notes"]
    assert (note["tree"], note["tree_name"]) == (scope, name)
