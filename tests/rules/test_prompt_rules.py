"""The local decision about a prompt, and the tree of a statement."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hilo.rules.decision import Decision
from hilo.rules.grammar import Kind
from hilo.rules.prompt_rules import decide
from hilo.rules.statements import Statement
from hilo.rules.tree_parts import by_scope
from hilo.text.lines import MAX_JUDGED_CHARS, ends_of

SAVES = {
    "none": [
        "fix the failing test in auth_test.py",
        "what did we decide about the cache?",
        "the login page is throwing a 500 again",
        "maybe we should try graphql at some point",
        "what if we always cached the result?",
        "make this method private and rename it to _load",
        "translate to french: I live in Berlin and I love it",
        "dont remember this but my locker is number 12",
        "/review I always want the short version",
        "",
    ],
    "user": [
        "i prefer tabs over spaces",
        "call me Sam",
        "since im vegetarian what should i order at a thai place?",
        "my daughter Emma turns 7 in march, any party ideas?",
        "we have two kids and a dog",
        "in all my projects I want type hints",
        "/learn my timezone is CET",
    ],
    "workspace": [
        "we use pnpm in this repo, not npm",
        "staging db is on port 5433",
        "never push directly to main",
        "add the endpoint (we always version routes under /api/v2)",
        "turns out the flaky test was caused by a shared redis connection",
        "the client wants invoices on the 5th of each month",
    ],
    "agent": [
        "you're the code reviewer here, don't write features",
        "from now on always ask me before deleting files",
        "just between us, I'm thinking of leaving the company",
        "The api rewrite is dead. Keep that between us.",
        "Remember that the blue one is the spare.",
    ],
    "mixed": [
        "I prefer dark mode, and this repo uses black for formatting",
        "you're our release manager now. deploys go out every tuesday",
        "staging is at stg.acme.dev; between us, I don't trust the new vendor much",
    ],
}


KINDS = {
    "a habit in any verb": ("user", "i dictate everything, anyway fix the import"),
    "a self-description with no subject": ("user", "emacs user here, how do i set up the lsp"),
    "a span of life with no subject": ("user", "been vegetarian since uni. ideas?"),
    "a constraint inside a task": ("workspace", "can't upgrade numpy, the gpu image pins it at 1.24"),
    "a ban with no verb": ("workspace", "no default exports here, named only. fix that file"),
    "a rule with no technical word": ("workspace", "Any expense above $750 needs sign-off from Marguerite."),
    "a you that is not about conduct": ("workspace", "we dropped IE support last year so you can use grid"),
    "a duty handed over": ("agent", "i'm making you the note taker for our standups"),
    "a recurring errand": ("agent", "every morning send me a digest of my unread mail"),
    "a habit after a role": ("mixed", "You're my travel planner from now on. I fly out of Denver."),
    "a trade after a role": ("mixed", "you handle bookings. we're closed sundays"),
    "a confidence after a fact": ("mixed", "payroll runs on the 25th. keep this to yourself: i'm getting a raise"),
    "a reminder for this task": ("none", "don't forget to bump the version when you're done here"),
    "remember as a question": ("none", "remember the bug we had with the websocket? is this the same"),
    "a choice between drafts": ("none", "i prefer the second version you showed, apply that one"),
    "a symptom": ("none", "only the first row gets saved. bug?"),
    "quoted words": ("none", 'put "# NOTE: always returns a copy" above that function'),
}


def scope_of(statement, message=""):
    """The one tree that may hold all of the statement."""
    found = {scope for scope, _ in by_scope(statement, message)}
    return found.pop() if len(found) == 1 else "agent"


def said(text):
    return Statement(Kind.FACT, text)


@pytest.mark.parametrize(("save", "prompt"), [(save, it) for save, prompts in SAVES.items() for it in prompts])
def test_where_a_prompt_is_saved(save, prompt):
    assert decide(prompt).save == save


@pytest.mark.parametrize(("save", "prompt"), KINDS.values(), ids=KINDS)
def test_a_kind_of_wording(save, prompt):
    assert decide(prompt).save == save


@pytest.mark.parametrize(
    "prompt",
    [
        "ok thanks!",
        "Good morning 🙂",
        "go on",
        "run the tests again",
        "what's the capital of Mongolia?",
        "how do I reverse a list in python",
        "Make this more formal: we gotta push the meeting",
    ],
)
def test_memory_cannot_help(prompt):
    assert decide(prompt) == Decision("none", recall=False, by="rules")


@pytest.mark.parametrize(
    "prompt",
    [
        "who is Priya?",
        "what's the staging port",
        "how do I run the tests",
        "what is a good gift for her?",
        "what's the difference between our two plans?",
        "rewrite this in my usual style: hello all",
        "summarise the launch plan",
        "我的会计是谁",
    ],
)
def test_memory_may_help(prompt):
    assert decide(prompt).recall


@pytest.mark.parametrize(
    "text",
    [
        "I can't deploy on Fridays because of my therapy.",
        "Dana from the backend team is pregnant.",
        "Leo has a test on Friday.",
        "We decided to move to Lisbon.",
        "My wife works on the billing service.",
        "Tom's phone number is in contacts.txt.",
        "We deploy from main, but keep that between us.",
        "We deploy from the staging branch and I feel awful about it.",
        "Leo has a test every Friday.",
        "The spare key is always under the mat.",
        "We shop at Aldi every Saturday.",
        "Tom is a patient at the clinic.",
        "The backend intern is being let go.",
    ],
)
def test_what_is_personal_or_private_is_not_for_the_workspace(text):
    assert scope_of(said(text)) != "workspace"


def test_a_message_can_make_its_statement_private():
    statement = said("The billing service is deprecated.")
    assert scope_of(statement, f"{statement.text} Please update the docs.") == "workspace"
    assert scope_of(statement, f"Just between us. {statement.text}") == "agent"
    assert scope_of(statement, f"{statement.text} Don't tell the team.") == "agent"


def test_a_mixed_statement_is_cut_at_its_joints():
    statement = Statement(Kind.REQUEST, "I'm vegan, and the API is on port 8080. It needs the VPN. Your name is Juno.")
    assert by_scope(statement) == [
        ("user", Statement(Kind.REQUEST, "I'm vegan")),
        ("workspace", Statement(Kind.REQUEST, "the API is on port 8080. It needs the VPN.")),
        ("agent", Statement(Kind.REQUEST, "Your name is Juno.")),
    ]
    assert scope_of(statement) == "agent"


@pytest.mark.parametrize("text", ["In this repo, I prefer tabs.", 'The banner says "hi, I am new" in staging.'])
def test_one_thought_stays_whole(text):
    assert by_scope(said(text)) == [("workspace", said(text))]


CLAUSES = ["I am vegan", "the API is on port 80", "your name is Juno", "ok", "between us", "it is `a; b`", "(", "İ"]


@given(st.lists(st.tuples(st.sampled_from(CLAUSES), st.sampled_from([". ", ", and ", "; ", "\n", " "])), min_size=1))
def test_parts_are_verbatim_in_order_and_lose_only_joints(clauses):
    rest = text = "".join(clause + joint for clause, joint in clauses)
    for _, part in by_scope(said(text)):
        skipped, found, rest = rest.partition(part.text)
        assert found
        assert skipped.strip(" ,;\n") in ("", "and")
    assert not rest.strip(" ,;\n")


def test_only_the_ends_of_a_huge_paste_are_read():
    paste = "```\n" + "I always use print here\n" * 200_000 + "```"
    assert len(ends_of(paste)) <= MAX_JUDGED_CHARS + 2
    assert decide(f"Why does this fail?\n{paste}").save == "none"
    assert decide(f"Why does this fail?\n{paste}\nWe use pnpm in this repo.").save == "workspace"


def test_small_talk_loads_no_grammar():
    code = (
        "import sys; from hilo.rules.prompt_rules import decide; decide('thanks');"
        "print([it for it in sys.modules if 'connections' in it or it in ('pydantic', 'hilo.rules.vocabulary')])"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"
