import pytest

from tests.support.cli import hilo


@pytest.fixture
def domains(agent):
    hilo("domain", "add", "health", "Doctors, dentist, medicine and exercise")
    hilo("domain", "add", "money", "Bank accounts, invoices and tax")


@pytest.fixture
def files(tree):
    """A function that gives every file under memory/, and the notes beside it, with exact text."""

    def read():
        found = {str(it.relative_to(tree.memory)): it for it in tree.memory.rglob("*") if it.is_file()}
        found |= {f"../{it.name}": it for it in tree.root.glob("*.md")}
        return {path: file.read_bytes().decode(errors="surrogateescape") for path, file in found.items()}

    return read
