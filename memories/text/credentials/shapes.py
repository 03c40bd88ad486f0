"""Finds the credentials that their own shape, or the syntax round them, gives away."""

import re
from collections.abc import Iterator

from memories.text.credentials.values import QUOTES, STAND_IN, Secret, is_key, is_made_up

_SHAPES = {
    "a private key": (
        r"-----BEGIN [A-Z ]{0,24}PRIVATE KEY(?:(?!-----END)[\w\s+/=:,.-])*+(?:-----END [A-Z ]*+)?"
        r"|AGE-SECRET-KEY-1\w{20}"
    ),
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9]{16}|github_pat_\w{20}",
    "a GitLab token": r"gl(?:pat|rt|dt|ptt)-[\w-]{16}",
    "a Slack token": r"(?:xox[abeprs]|xapp)-\d[\w-]{8}",
    "a webhook secret": (
        r"hooks\.slack\.com/services/T\w{2,20}/B\w{2,20}/\w{8}|whsec_\w{16}"
        r"|discord(?:app)?\.com/api/webhooks/\d{5,25}/[\w-]{20}"
    ),
    "an AWS access key": r"A[KS]IA[A-Z0-9]{16}\b",
    "a Google credential": r"AIza[\w-]{30}|ya29\.[\w-]{20}|GOCSPX-[\w-]{20}",
    "a Stripe key": r"[sr]k_(?:live|test)_[A-Za-z0-9]{10}",
    "an API key": (
        r"sk-(?:proj|ant|or|svcacct|live|test)-[\w-]{10}|sk-(?=[a-z]{0,40}[A-Z\d])[A-Za-z0-9]{16}"
        r"|(?:hf|gsk|npm|ntn|secret|lin_api|shpat|dop_v1|sbp|r8)_[A-Za-z0-9]{30}"
        r"|(?:xai|pplx)-[A-Za-z0-9]{30}|pypi-AgE[\w-]{30}|SG\.[\w-]{20,24}\.[\w-]{30}"
        r"|hvs\.[\w-]{20}|dckr_pat_[\w-]{20}|ATATT[\w=-]{30}"
    ),
    "a social security number": r"(?:SSN|ssn|[Ss]ecurity [Nn]umber)\D{1,8}\d{3}-\d\d-\d{4}",
    "a Telegram bot token": r"\d{8,10}:AA[\w-]{30}",
    "a JSON web token": r"eyJ[\w-]{8,400}+\.eyJ[\w-]{4}",
}
# A shape is known by how it starts, and the secret runs on from there.
_SHAPE = re.compile(
    r"(?<![A-Za-z0-9])(?:" + "|".join(f"({s})" for s in _SHAPES.values()) + r")"
    r"(?:[\w+/=-]|\.(?=[\w-]))*+"
)
_SHAPE_NAMES = tuple(_SHAPES)

_URL_PASSWORD = re.compile(r"://[^\s/:@]{0,100}+:([^\s/@]{1,200}+)@")
_HEADER = re.compile(r"(?:bearer|authorization[\"']?: ?[\"']?(?:basic|token)) +(\S{8,}+)", re.I)
# Forms in which no label comes straight before the secret, which is each one's group.
_UNLABELLED = {
    "a password": re.compile(
        r"(?:login|creds|credentials)(?: is| are|:) [\w.@-]{1,60}+(?: / |:)(?!\d+\b|//)(\S{6,100})"
        r"|(?<!\S)(\S{6,100}+) is (?:my|our|the) (?:\w{1,20} )?password(?= ?(?:[.,!]|$|for\b))",
        re.I,
    ),
    "an API key": re.compile(r"\b(?:my|our) \w{1,20} key is ([A-Za-z0-9]{20,200}+)(?![/-])", re.I),
}
# "Pass" and "login" have other meanings, so what follows them must itself look like a secret.
_HINTED = re.compile(
    r"\b(?:(boarding|first|second|third|last|next|final|render|compiler) )?"
    r"(?:pass[\"']?(?: ?[:=]\s?| is | - |\t)|login [\w.@-]{1,60}+ / )"
    r"[\"'`]?([^\s\"'`]{6,100}+)",
    re.I,
)
# Commands and calls that take a password by a short option or by position.
_COMMAND = re.compile(
    r"\b(?:(?:curl|wget|https?|xh) (?:[^\n]|(?<=\\)\n){0,300}?"
    r"(?<!\S)(?:-[a-zA-Z]{0,4}[uU]|-a|--(?:proxy-)?user|--auth)[ =]?[\"']?[^\s:]{0,100}+:(?!//)"
    r"|(?:mysql\w{0,5}|mariadb) [^\n]{0,200}?(?<!\S)-p"
    r"|(?:sshpass|docker login|mongo(?:sh|dump)?) [^\n]{0,200}?(?<!\S)-p ?(?!\d{1,5}\b)"
    r"|redis-cli [^\n]{0,200}?(?<!\S)-a |(?i:identified by (?=[\"']))"
    r"|(?i:\w{0,20}?(?:auth|login|credentials?|creds)) ?=? ?\(\s?[\"'][^\s\"']{1,100}+[\"'],\s?"
    r"(?=[\"']))[\"']?([^\s\"'`]{3,}+)"
)
_CARD = re.compile(r"(?<![\w./-])[2-6]\d{3}(?:[ -]?\d){11,12}(?![\w/-]|\.\d)")
_CARD_ISSUER = re.compile(r"(?:4\d|5[1-5]|2[2-7]|6[025])\d{14}|3[47]\d{13}")
_ID_BEFORE = re.compile(r"(?:\b|_)(?:id|order|ticket|tracking|imei|ts)\b\W{0,4}(?:is )?$", re.I)

_PLACEHOLDER = re.compile(r"pass(?:word|wd)?|pwd|\$\w+", re.I)


def shaped_secrets(text: str) -> Iterator[Secret]:
    for found in _SHAPE.finditer(text):
        yield Secret(_SHAPE_NAMES[(found.lastindex or 1) - 1], *found.span())
    for found in _URL_PASSWORD.finditer(text):
        if not STAND_IN.fullmatch(found[1]):
            yield Secret("a URL with a password", *found.span(1))
    for found in _HEADER.finditer(text):
        if is_key(found[1][:200].strip(QUOTES + ".,")):
            yield Secret("an authorization header", *found.span(1))
    for found in _COMMAND.finditer(text):
        if not STAND_IN.fullmatch(found[1][:200]) and not _PLACEHOLDER.fullmatch(found[1]):
            yield Secret("a password", *found.span(1))
    for name, form in _UNLABELLED.items():
        for found in form.finditer(text):
            if is_key(found[group := found.lastindex or 1]):
                yield Secret(name, *found.span(group))
    for found in _HINTED.finditer(text):
        value = found[2].rstrip(".,;)}")
        if not found[1] and not value.isupper() and is_made_up(value):
            yield Secret("a password", found.start(2), found.start(2) + len(value))
    for found in _CARD.finditer(text):
        if _is_card(found):
            yield Secret("a card number", *found.span())


def _is_card(found: re.Match[str]) -> bool:
    digits = found[0].replace(" ", "").replace("-", "")
    before = found.string[max(0, found.start() - 20) : found.start()]
    if not _CARD_ISSUER.fullmatch(digits) or _ID_BEFORE.search(before):
        return False
    luhn = (sum(divmod(int(d) * (1 + i % 2), 10)) for i, d in enumerate(reversed(digits)))
    return sum(luhn) % 10 == 0
