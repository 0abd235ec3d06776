"""Writers that spell a document in one of the ways that its format allows, chosen at random.

Every comment holds `note-N`, so that a test can tell whether it is still there.
"""

import itertools
import json
import re

import yaml


class Speller:
    def __init__(self, random):
        self.random, self.pick, self._numbers = random, random.choice, itertools.count()

    def maybe(self, chance=0.3):
        return self.random.random() < chance

    def note(self):
        return f"note-{next(self._numbers)} " + self.pick(["", "it's", '"a, [b]} = {', "hilo: é"]) + "."

    def saved(self, document):
        """The whole file, with or without a BOM, CRLF and a last line end."""
        text = self.text(document)
        text = text.removesuffix("\n") if self.maybe() else text
        return self.pick(["", "\ufeff"]) + text.replace("\n", self.pick(["\n", "\r\n"]))


class Json(Speller):
    trailing_commas = False

    def text(self, document):
        self.gaps = self.pick([[""], ["", " "], ["\n  ", "\n\t"], ["", " ", "\n", "\n\n    "]])
        return f"{self.gap()}{self.value(document)}{self.gap()}\n"

    def gap(self):
        return self.pick(self.gaps)

    def value(self, value):
        if isinstance(value, dict):
            pairs = list(value.items())
            if pairs and self.maybe(0.1):
                pairs.insert(0, (self.pick(pairs)[0], "shadowed"))
            return self.joined("{}", [f"{self.key(k)}{self.gap()}:{self.gap()}{self.value(v)}" for k, v in pairs])
        if isinstance(value, list):
            return self.joined("[]", list(map(self.value, value)))
        return self.string(value) if isinstance(value, str) else self.scalar(value)

    def joined(self, brackets, members):
        inside = ",".join(f"{self.gap()}{it}{self.gap() if self.maybe() else ''}" for it in members)
        comma = "," if members and self.trailing_commas and self.maybe() else ""
        return f"{brackets[0]}{inside}{comma}{self.gap()}{brackets[1]}"

    def key(self, key):
        return self.string(key)

    def string(self, text):
        if text[:1].isascii() and text and self.maybe(0.1):
            return f'"\\u{ord(text[0]):04x}{json.dumps(text[1:])[1:]}'
        return json.dumps(text, ensure_ascii=self.maybe() and "🎉" not in text)

    def scalar(self, value):
        return self.pick(["1.50", "15e-1", "0.15E+1"]) if value == 1.5 else json.dumps(value)


class Json5(Json):
    trailing_commas = True

    def gap(self):
        if self.maybe(0.1):
            return self.pick([" // {}\n", "/* {} */", "\n/*\n * {}\n */\n"]).format(self.note())
        return super().gap()

    def key(self, key):
        return key if key.isidentifier() and self.maybe(0.6) else self.string(key)

    def string(self, text):
        if self.maybe():
            inside = json.dumps(text, ensure_ascii=False)[1:-1].replace("'", "\\'")
            return "'" + self.pick(["", "\\\n"]) + inside + "'"
        return super().string(text)

    def scalar(self, value):
        return self.pick(["0xFF", "+255", "255.", "Infinity", "NaN"]) if value == 255 else super().scalar(value)


class Toml(Speller):
    def text(self, document):
        self.sections = []
        top = self.pairs(document, (), ())
        self.random.shuffle(self.sections)
        return "".join(self.line(it) for it in itertools.chain(top, *self.sections))

    def line(self, text):
        above = self.pick(["", "", "", "\n", f"# {self.note()}\n"])
        return above + self.pick(["", "", "  ", "\t"]) + text + self.pick(["", "", f" # {self.note()}"]) + "\n"

    def pairs(self, table, path, prefix):
        """The lines of a table's own section. Tables that get a header are added to `sections`."""
        lines = []
        for key, value in table.items():
            way = self.pick(["header", "header", "dotted", "inline"]) if isinstance(value, dict) else "inline"
            header = self.dotted((*path, key))
            if way == "header":
                if (inner := self.pairs(value, (*path, key), ())) or not value or self.maybe():
                    self.sections.append([self.pick(["[{}]", "[ {} ]"]).format(header), *inner])
            elif way == "dotted" and value:
                lines += self.pairs(value, (*path, key), (*prefix, key))
            elif value and isinstance(value, list) and all(isinstance(it, dict) for it in value):
                self.sections.append([line for it in value for line in [f"[[{header}]]", *self.inline(it, ())]])
            else:
                lines.append(f"{self.dotted((*prefix, key))}{self.pick([' = ', '='])}{self.value(value)}")
        self.random.shuffle(lines)
        return lines

    def inline(self, table, prefix):
        for key, value in table.items():
            if value and isinstance(value, dict) and self.maybe():
                yield from self.inline(value, (*prefix, key))
            else:
                yield f"{self.dotted((*prefix, key))} = {self.value(value)}"

    def dotted(self, keys):
        bare = (key if re.fullmatch(r"[\w-]+", key, re.A) and self.maybe(0.7) else self.string(key) for key in keys)
        return self.pick([".", ".", " . "]).join(bare)

    def string(self, text):
        return f"'{text}'" if not set(text) & set("'\n") and self.maybe() else json.dumps(text, ensure_ascii=False)

    def value(self, value):
        if isinstance(value, dict):
            return self.pick(["{{{}}}", "{{ {} }}"]).format(", ".join(self.inline(value, ())))
        if isinstance(value, list):
            if self.maybe():
                return "[\n" + "".join(f"  {self.value(it)}, # {self.note()}\n" for it in value) + "]"
            return f"[{', '.join(map(self.value, value))}]"
        if isinstance(value, str):
            escaped = value.replace("\\", "\\\\")
            return self.pick([self.string(value), f"'''\n{value}'''", f'"""{escaped}"""'])
        if value is None:
            return self.pick(["1979-05-27 07:32:00Z", "1979-05-27", "07:32:00", "nan", "-inf", "0x1_F"])
        return json.dumps(value)


class Yaml(Speller):
    def text(self, document):
        self.step = self.pick([2, 2, 4])
        start = self.pick(["", "", "---\n", f"%YAML 1.1\n--- # {self.note()}\n"])
        body = self.flow(document, 0) + "\n" if self.maybe(0.1) else self.block(document, self.pick([0, 0, 0, 2]))
        end = self.pick(["", "", f"# {self.note()}\n", "...\n" if start or body else ""])
        return self.pick(["", f"# {self.note()}\n"]) + start + body + end

    def block(self, collection, column):
        text, is_list = "", isinstance(collection, list)
        for key, value in enumerate(collection) if is_list else collection.items():
            text += self.pick(["", "", "", "\n", f"# {self.note()}\n", f"{' ' * column}# {self.note()}\n"])
            text += " " * column + ("-" if is_list else self.scalar(key) + self.pick([":", ":", " :"]))
            text += self.after_key(value, column, is_list)
        return text

    def after_key(self, value, column, in_list):
        end = self.pick(["", "", f"  # {self.note()}"]) + "\n"
        anchor = f" &a{next(self._numbers)}" if self.maybe(0.1) else ""
        if value and isinstance(value, dict | list) and self.maybe(0.75):
            if in_list and isinstance(value, dict) and not (inner := self.block(value, column + 2))[0].strip("# \n"):
                return f" {inner.lstrip(' ')}" if re.match(r" +[^\s#]", inner) else end + inner
            flush = isinstance(value, list) and not in_list and self.maybe(0.5)
            return anchor + end + self.block(value, column + (0 if flush else self.step))
        if isinstance(value, str) and value[:1].strip() and self.maybe():
            lines = "".join(f"{' ' * (column + 2)}{line}\n" for line in value.split("\n"))
            return f" {self.pick(['|', '|-', '|+', '>', '>-'])}{end}{lines}"
        return end if value is None and self.maybe(0.6) else f"{anchor} {self.flow(value, column)}{end}"

    def flow(self, value, column):
        if not isinstance(value, dict | list):
            return self.scalar(value)
        if isinstance(value, dict):
            brackets, members = "{}", [f"{self.scalar(k)}: {self.flow(v, column)}" for k, v in value.items()]
        else:
            brackets, members = "[]", [self.flow(it, column) for it in value]
        if self.maybe():
            pad = " " * (column + 2)
            return f"{brackets[0]}\n" + "".join(f"{pad}{it}, # {self.note()}\n" for it in members) + pad + brackets[1]
        return brackets[0] + ", ".join(members) + brackets[1]

    def scalar(self, value):
        if not isinstance(value, str):
            return self.pick({"null": ["null", "~"], "true": ["true", "on"]}.get(it := json.dumps(value), [it]))
        style = '"' if "\n" in value else self.pick([None, None, "'", '"'])
        return yaml.safe_dump([value], default_style=style, default_flow_style=True, allow_unicode=True)[1:-2]
