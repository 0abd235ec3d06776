"""Reading a console page, following its links and sending its forms, as a browser would."""

from dataclasses import dataclass, field
from html.parser import HTMLParser


@dataclass
class Control:
    """A link or a button."""

    attributes: dict
    form: "Form | None"
    text: str = ""

    @property
    def name(self):
        return self.attributes.get("aria-label") or " ".join(self.text.split())


@dataclass
class Form:
    attributes: dict
    fields: dict = field(default_factory=dict)


class Page(HTMLParser):
    def __init__(self, console, response):
        super().__init__()
        self.console, self.status, self.html, self.url = console, response.status_code, response.text, response.url
        self.links, self.buttons, self.fields, self._words = [], [], {}, []
        self._form = self._control = self._box = self._select = None
        self.feed(self.html.partition("<main")[2].partition(">")[2])
        self.text = " ".join("".join(self._words).split())

    @classmethod
    def open(cls, console, path, /, **query):
        return cls(console, console.get(path, params=query or None))

    def has_link(self, name):
        return any(name in it.name for it in self.links)

    def follow(self, name):
        address = next(it for it in self.links if name in it.name).attributes["href"]
        return Page(self.console, self.console.get(address, headers={"Referer": str(self.url)}))

    def press(self, name, **typed):
        button = next(it for it in self.buttons if name in it.name)
        own = {button.attributes["name"]: button.attributes["value"]} if "name" in button.attributes else {}
        form, values = button.form.attributes, button.form.fields | own | typed
        if form.get("method") == "post":
            return Page(self.console, self.console.post(form["action"], data=values))
        return Page.open(self.console, form["action"], **values)

    def again(self):
        """The page as Back shows it: loaded anew."""
        return Page(self.console, self.console.get(self.url))

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self._form = Form(given)
        elif tag in ("a", "button"):
            self._control = Control(given, self._form)
            (self.links if tag == "a" else self.buttons).append(self._control)
        elif tag == "input" and (given["type"] != "checkbox" or "checked" in given):
            self._set(given["name"], given.get("value", ""))
        elif tag == "textarea":
            self._box = given.get("name", "shown")
        elif tag == "select":
            self._select = given["name"]
        elif tag == "option" and "value" in given and ("selected" in given or self._select not in self._form.fields):
            self._set(self._select, given["value"])

    def handle_endtag(self, tag):
        self._control = None if tag in ("a", "button") else self._control
        self._box = None

    def handle_data(self, data):
        self._words.append(data)
        if self._control:
            self._control.text += data
        if self._box:
            self._set(self._box, data.removeprefix("\n"))

    def _set(self, name, value):
        self.fields[name] = value
        if self._form:
            self._form.fields[name] = value


def texts_of(tree):
    return {path: tree.read_exact(path) for path in tree.list().notes}
