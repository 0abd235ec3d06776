import pytest

from hilo.capture.projects import of_folder
from hilo.errors import UsageError
from hilo.memory.projects.catalog import Projects
from hilo.memory.projects.labels import label_of


@pytest.fixture
def projects(db):
    for folder in ("/srv/web", "/srv/Shop"):
        of_folder(db, folder)
    return Projects.load(db)


@pytest.mark.parametrize(
    ("path", "text", "name"),
    [
        ("projects/web/a.md", "", "web"),
        ("Projects/shop/deep/a.md", "", "Shop"),
        ("projects/shop.md", "", None),
        ("projects/garden/a.md", "", None),
        ("work/web/a.md", "", None),
        ("a.md", "---\nproject: web\n---\n", "web"),
        ("a.md", '\ufeff---\r\nProject: "WEB"\r\n---\r\n', "web"),
        ("a.md", "---\nproject: garden\n---\n", None),
        ("projects/web/a.md", "---\nproject: General\n---\n", None),
        ("projects/web/a.md", "---\nproject: garden\n---\n", "web"),
    ],
)
def test_a_label_counts_only_if_it_names_a_known_project(projects, path, text, name):
    project = label_of(path, text).project(projects)
    assert (project and project.name) == name


def test_an_unknown_name_gets_the_near_ones(projects):
    with pytest.raises(UsageError, match="Did you mean Shop"):
        projects.require("shopp")
