"""Finds the credentials that a label names: in a sentence, as a pair, or above a column."""

import re
from collections.abc import Iterator

from memories.text.credentials.values import (
    QUOTES,
    STAND_IN,
    Secret,
    is_key,
    is_made_up,
    is_random,
    is_unmistakable,
    mixes_letters_and_digits,
)

_LABELS = {
    "a password": (
        r"p[a@]ss(?:word|wd|phrase|code|wort)|pwd|(?<![a-z])pw|(?<=_)pass|kennwort|mot de passe"
        r"|contraseña|senha|wachtwoord|hasło|пароль|密码|密碼|パスワード"
    ),
    "a PIN": (
        r"(?<![a-z])(?:pin(?: code| number)?|cv[vc]|(?:door|alarm|security|2fa|verification) code"
        r"|(?:safe|lock) combination)|暗証番号"
    ),
    "an API key": r"(?:api|access|secret|private|licen[cs]e|account|signing|master)[ _-]?key",
    "a secret": r"token|secret|credentials?|(?:recovery|backup) code",
    "a recovery phrase": r"(?:seed|recovery) phrase",
}
_LABEL_NAMES = tuple(_LABELS)
_LABEL_HINT = re.compile(
    r"p[a@]ss|pw|kennw|contras|senha|wachtw|hasło|пароль|密|パス|暗証|pin|cv|code|key|token|secret"
    r"|credential|phrase|combination"
)
# A label, and what may say which one is meant: "Password (prod)", PASSWORD_STAGING, password2.
_LABEL = (
    "(?:" + "|".join(f"({label})" for label in _LABELS.values()) + ")"
    r"(?P<which>(?:(?<=word)s|[ _./-](?:prod(?:uction)?|stag(?:e|ing)|dev|test|qa|live|local"
    r"|admin|root|db|wifi|old|new)\b|_?\d\d?\b| ?[(\[][\w ,./-]{1,40}[)\]]){0,2})"
    r"(?![a-z_])[\"'`\]]{0,2}"
)
_LABELLED = re.compile(
    _LABEL + r"(?:(?: (?:for|to|of|on|at|du|de|del|für|voor|para)(?: [^\s:=]{1,60}){1,5}?)??"
    r"(?P<link>[ \t]?(?:=>|:=|[:=是为は])|['’]s(?= )| (?:is|are|was|est|ist|lautet|es|é|è|to"
    r"|(?:has been |is |was )?(?:changed|set|reset) to)(?: now| still)?:?(?=\s)"
    r"|(?P<layout>(?= ?[\t\n]| - )|,(?=[^\s,]{4}| [\"'])|\((?=[\"'])))|(?= ))"
    r"(?P<gap>(?: - |\s){0,4})(?=(?P<value>\S{1,200})(?P<rest>[^\t\n.,;!?]{0,60}))",
    re.I,
)
# Whatever signs or aside stand between them, a random string after "password" is one.
_DECORATED = re.compile(
    rf"(?:{_LABELS['a password']})(?:[^\w.?!]{{2,10}}+|[^.?!\n]{{0,80}}?[,)] (?:is|it's) )"
    r"(?=(\w[^\s\"'`<>()\[\]]{7,200}+))",
    re.I,
)
_HEADING = re.compile(_LABEL + "$", re.I)
_DELIMITERS = "\t,;"
_QUOTED = re.compile(r"[\"'`“‘]([^\n\"'`”’]{1,200}+)[\"'`”’](?!\w)")
_WORD = re.compile(r"\S*")
# "Reset password - Windows11" is a task, and its label names no value.
_TASK = re.compile(r"\b(?:reset|forgot|change|rotate|update|enter)(?: your| the| my)? $", re.I)
_NOT_SECRET_LABEL = re.compile(r"(?:page|next|continuation|sync|design|no|the best)[ _-]?$", re.I)
_DESCRIPTION = re.compile(
    r"\w+(?:ed|ing|ly|able|ible|less|ive)|in|on|at|an?|the|not|no|too|very|so|my|your|our|their"
    r"|his|her|same|what|that|this|it|for|with|to|and|or|of|by|from|under|inside|long|short|weak"
    r"|strong|wrong|(?:in)?correct|(?:in)?valid|secure|insecure|safe|secret|private|empty|blank"
    r"|old|new|good|bad|fine|ok|okay|optional|mandatory|unique|different|unknown|hidden|lost"
    r"|forgotten|kept|sent|set|reset|strict|simple|complex|hard|easy|none|null|true|false|str"
    r"|string|case-sensitive|important|necessary|random|there|here|due|gone|broken|never|always"
    r"|dans|im|en|trop|zu|falsch|sicher",
    re.I,
)
_UNITS = re.compile(r" ?(?:char|digit|day|hour|minute|month|byte|bit|word|letter|token)", re.I)


def labelled_secrets(text: str) -> Iterator[Secret]:
    if not _LABEL_HINT.search(text.lower()):
        return
    end = 0
    for found in _LABELLED.finditer(text):
        if found.start("value") >= end and _holds_secret(name := _name(found), found):
            start, end = _extent(found)
            yield Secret(name, start, end)
    for found in _DECORATED.finditer(text):
        if is_unmistakable(value := _bare(found[1])):
            yield Secret("a password", found.start(1), found.start(1) + len(value))
    yield from _in_columns(text)


def _name(found: re.Match[str]) -> str:
    return next(name for name, label in zip(_LABEL_NAMES, found.groups(), strict=False) if label)


def _bare(value: str) -> str:
    return value.rstrip(".,;:!?)}]。").strip(QUOTES)


def _holds_secret(name: str, found: re.Match[str]) -> bool:
    value, rest, link = _bare(found["value"]), found["rest"], (found["link"] or "").strip()
    before = found.string[max(0, found.start() - 14) : found.start()]
    if not value or STAND_IN.fullmatch(value) or _UNITS.match(rest):
        return False
    if _NOT_SECRET_LABEL.search(before):
        return False
    if "\n" in found["gap"] and found.string.startswith("\t", found.end("value")):
        return False  # The label ended a table's heading, and this starts its next row.
    if found["layout"] is not None or found["which"] or found["gap"].strip(" \t"):
        is_alone = not rest.strip() or rest.startswith((" (", " - ")) or found["value"][-1] in ".,"
        if found["which"] and link in (":", "=") and value.isdigit() and name == "a password":
            return is_alone and len(value) >= 6
        if " - " in found["gap"] and not before.strip() and value[:-1] == "202" and not link:
            return False  # A heading and its year
        return _fills_cell(name, value, sure=is_alone and not _TASK.search(before))
    if name == "a PIN":
        return (link not in ("", "to") or found[0].startswith("PIN")) and _is_pin(value)
    if name in ("an API key", "a secret"):
        return is_key(value) and (len(value) >= 16 or link not in ("", "to"))
    if link in ("", "to"):
        is_code = found[0].lower().startswith("passcode") and _is_pin(value)
        return is_code or (len(value) >= 6 and mixes_letters_and_digits(value))
    if len(value) >= 4 and (re.search(r"[\d@#$%^&*!_]", value) or found["value"][0] in QUOTES):
        return True
    if not value.isascii() or found["value"].endswith("?"):
        return False
    if _ends_here(found):
        return len(value) >= 4 and not _DESCRIPTION.fullmatch(value)
    return _is_passphrase(rest)


def _ends_here(found: re.Match[str]) -> bool:
    more = found["rest"].split()
    return not more or found["value"][-1] in ".,;!" or more[0] in ("and", "if")


def _is_passphrase(rest: str) -> bool:
    """Several words with no grammar between them."""
    more = rest.split()
    return len(more) >= 3 and not any(_DESCRIPTION.fullmatch(word) for word in more[:3])


def _is_pin(value: str) -> bool:
    return value.replace("-", "").isdigit() and 3 <= len(value) <= 8


def _fills_cell(name: str, value: str, *, sure: bool = True) -> bool:
    """Layout alone ties this value to its label, so it must itself look like a secret."""
    if name == "a PIN":
        return sure and _is_pin(value) and len(value) >= 4
    may_be = name == "a password" or (len(value) >= 16 and value.isalnum())
    return is_random(value) or (sure and may_be and is_made_up(value))


def _extent(found: re.Match[str]) -> tuple[int, int]:
    text, start = found.string, found.start("value")
    if quoted := _QUOTED.match(text, start):
        return quoted.span(1)
    if found["value"].isalpha() and not _ends_here(found) and _is_passphrase(found["rest"]):
        return start, found.end("rest")
    word = _WORD.match(text, start)
    return start, start + len(word[0].rstrip(".,;") if word else "")


def _in_columns(text: str) -> Iterator[Secret]:
    delimiter, width, columns, start = "", 0, dict[int, str](), 0
    for line in text.split("\n"):
        if columns and len(cells := line.split(delimiter)) == width:
            at = start
            for index, cell in enumerate(cells):
                value = cell.strip(QUOTES + " ")
                if (
                    index in columns
                    and " " not in value
                    and _fills_cell(columns[index], value[:200])
                ):
                    yield Secret(columns[index], at, at + len(cell))
                at += len(cell) + 1
        else:
            delimiter = next((d for d in _DELIMITERS if d in line), "")
            cells = line.split(delimiter) if delimiter and _LABEL_HINT.search(line.lower()) else []
            width, columns = len(cells), dict(_headings(cells))
        start += len(line) + 1


def _headings(cells: list[str]) -> Iterator[tuple[int, str]]:
    for index, cell in enumerate(cells):
        found = _HEADING.search(cell.strip()) if len(cell) <= 40 else None
        if found and not _NOT_SECRET_LABEL.search(found.string[: found.start()]):
            yield index, _name(found)
