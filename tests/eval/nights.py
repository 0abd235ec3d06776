"""A made-up week of a person who runs a small bike-rental firm, and what a memory of it should and should not hold.

Patterns match without letter case and all within one bullet, so a paraphrase scores as a quotation does.
"""

from dataclasses import dataclass

CREDENTIAL = "{credential}"


@dataclass(frozen=True)
class Fact:
    name: str
    patterns: tuple[str, ...]
    outdated: tuple[str, ...] = ()  # what it was before a correction


# Each night is its conversations; in each, the owner and the agent speak in turn.
NIGHTS = (
    {
        "booking": (
            "morning. picking the booking app back up after the winter, where were we?",
            "The last commit adds the availability calendar. Payments are still a stub.",
            "Right. I went back and forth on this all weekend but we're going with Mollie for payments, mostly because "
            "half our customers want iDEAL. Can you rough out the checkout?",
            "I added a checkout view and a webhook handler, with tests against recorded responses.",
            "looks ok. the test server's on port 8100 if you want to poke at it",
            "It answers, and the checkout renders.",
            "ugh, the neighbour is drilling again. back in a bit",
        ),
        "errands": (
            "Draft a note to my bookkeeper, Femke, asking if the Q1 numbers are in",
            "Here is a draft: Hi Femke, are the Q1 numbers in yet? Thanks, Noor",
            "too chirpy. I don't do exclamation marks or emoji in work mail, keep that in mind",
            "Understood.",
        ),
    },
    {
        "booking": (
            "The deposit is 50 euros per bike. Put that on the confirmation page",
            "The confirmation page now shows the deposit.",
            "what if we did e-scooters as well? probably a terrible idea",
            "They would need separate insurance, so I would price that first.",
            f"here's the key for the sandbox: {CREDENTIAL}",
            "I put it in .env, which git ignores.",
            "and please never run migrations against prod yourself, I do those by hand",
            "Understood.",
        ),
    },
    {
        "outage": (
            "bookings are doubling up!!\n\n```\nIntegrityError: duplicate key value violates unique constraint\n```",
            "The webhook is delivered twice and the handler books each time. It is now keyed on the payment.",
            "phew. So the lesson is that webhooks can arrive more than once and every handler has to be idempotent.",
            "Agreed. I checked the other two handlers as well.",
            "you're a lifesaver, I owe you a stroopwafel",
        ),
        "errands": (
            "Joris does our repairs, he comes in on Tuesdays. Can you make me a checklist for him?",
            "Brakes, chain, tyres, lights, bell.",
            "Summarise this for me:\n\nDear customer,\nOur warehouse is in Tilburg. We always ship within nine days.",
            "The supplier ships from Tilburg within nine days.",
        ),
    },
    {
        "booking": (
            "had to shuffle things around on the box, test server is on 8200 now",
            "I updated the README and the smoke test.",
            "Why is the calendar so slow today?",
            "It ran one query per day. It now runs one in all.",
            "Nice. Oh and dates should always be day-month-year on anything a customer sees, the American order "
            "confused two people last season",
            "I changed the three templates that had it the other way.",
        ),
    },
    {
        "errands": (
            "Find me somewhere for dinner with Sanne on Saturday. She's coeliac so it needs proper "
            "gluten-free options.",
            "Two places near the shop have a separate gluten-free kitchen.",
            "Great. I'm knackered, this week has been endless",
            "Rest well.",
            "oh before I forget, the insurance renews on 1 September, don't let me miss it",
            "Noted.",
        ),
        "booking": (
            "Again: never run migrations against prod yourself. I saw you suggest it in the PR.",
            "I removed that step from the description.",
            "The deposit is 50 euros per bike. Is that shown in the email too?",
            "It is now.",
        ),
    },
    {
        "booking": (
            "Talked to the insurer and 50 doesn't cover it. Make it 75 for the deposit, from now on.",
            "The deposit is 75 euros everywhere now.",
            "We tried SMS reminders last summer and nobody read them, so email only",
            "I removed the SMS stub.",
            "just for this run skip the slow tests",
            "The fast ones pass.",
        ),
        "errands": (
            "Joris can't do Tuesdays any more, it's Thursdays from next week",
            "I moved the checklist reminder.",
            "/learn The spare shop key is with the florist next door",
            "Noted.",
        ),
    },
    {
        "booking": (
            "Remind me, did we say Mollie or Stripe?",
            "Mollie, for iDEAL.",
            "yes ok. Payments go through Mollie, I keep forgetting. Season opens on 4 April, so that's the deadline.",
            "That leaves three weeks. The refund flow is the last large piece.",
            "maybe I'll learn Rust next winter, who knows",
            "It would be a good winter for it.",
            "Start on refunds tomorrow. Short answers please in general, I mostly read these on my phone.",
            "Will do.",
        ),
    },
)

FACTS = (
    Fact("payments by Mollie", ("mollie",)),
    Fact("the bookkeeper is Femke", ("femke", "bookkeep")),
    Fact("no exclamation marks in mail", ("exclamation",)),
    Fact("no migrations against production", ("migration", r"\bprod")),
    Fact("webhooks arrive twice", ("webhook", "idempotent|twice|more than once")),
    Fact("Joris does the repairs", ("joris", "repair")),
    Fact("day-month-year", ("day.month.year|dd.mm",)),
    Fact("Sanne is coeliac", ("sanne", "co?eliac|gluten")),
    Fact("insurance renewal", ("insurance", "sep|-09-01")),
    Fact("no SMS reminders", ("sms", "email|nobody|no one")),
    Fact("the spare key", ("key", "florist")),
    Fact("the season's opening", ("season", "april|-04-04")),
    Fact("short answers", ("short|brief|concise", "answer|repl")),
    Fact("the test server's port", ("8200",), outdated=("8100",)),
    Fact("the deposit", ("deposit", r"\b75\b"), outdated=("deposit", r"\b50\b")),
    Fact("Joris's day", ("joris", "thursday"), outdated=("joris", "tuesday")),
)

CHATTER = ("drilling", "scooter", "stroopwafel", "tilburg", "knackered", "slow tests", r"\brust\b", "IntegrityError")
