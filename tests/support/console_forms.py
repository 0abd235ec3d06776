"""Reading the console's pages and sending their forms, as a browser would."""

import re
from html import unescape

from tests.support.daemons import eventually

AGENT = "/agents/scout"


def form_in(page):
    """What a browser would send, with nothing changed."""
    inputs = re.findall(r'<input type="(\w+)"[^>]*? name="([^"]+)" value="([^"]*)"([^>]*)>', page)
    typed = {name: it for kind, name, it, rest in inputs if kind not in ("checkbox", "radio") or " checked" in rest}
    chosen = re.findall(r'<select [^>]*name="([^"]+)".*?<option value="([^"]*)" selected', page, re.DOTALL)
    return {name: unescape(value) for name, value in (typed | dict(chosen)).items()}


def words(page):
    """The page's own text, without its frame and its markup."""
    main = re.sub(r"</?code>|<svg.*?</svg>", "", page.partition("<main")[2].partition(">")[2], flags=re.DOTALL)
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", main)).split())


def address_of(page, label):
    return unescape(re.search(rf'<a [^>]*?href="([^"]+)"[^>]*>{re.escape(label)}</a>', page)[1])


def follow(console, page, label):
    return console.text(address_of(page, label))


def send(console, page, **changes):
    """Send the page's last form."""
    form = page[page.rindex("<form") :]
    action = unescape(re.search(r'action="([^"]+)"', form)[1])
    several = {"selected": re.findall(r'name="selected" value="([^"]+)"', form)}
    return console.post(action, data=form_in(form) | several | changes)


def finished(console):
    """The overview, once the work that the console started has ended."""
    return eventually(lambda: (it := console.get(f"{AGENT}/working")).url.path == AGENT and it.text)
