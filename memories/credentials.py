"""Recognise credentials in text, so that they are never stored as memories.

This runs on every save, so it is a handful of expressions with bounded repeats: the time is
linear in the text. It goes by shape and by label, never by entropy, because the ids, hashes and
hosts that are worth remembering look just as random as a secret.
"""

import re

_SHAPES = {
    "a private key": r"-----BEGIN [A-Z ]{0,24}PRIVATE KEY|AGE-SECRET-KEY-1\w{20}",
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
_SHAPE = re.compile(r"(?<![A-Za-z0-9])(?:" + "|".join(f"({s})" for s in _SHAPES.values()) + ")")
_SHAPE_NAMES = tuple(_SHAPES)

_URL_PASSWORD = re.compile(r"://[^\s/:@]{0,100}+:([^\s/@]{1,200}+)@")
_HEADER = re.compile(r"(?:bearer|authorization[\"']?: ?[\"']?(?:basic|token)) +(\S{8,200})", re.I)
# Forms in which no label comes straight before the secret, which is each one's group.
_UNLABELLED = {
    "a password": re.compile(
        r"(?:login|creds|credentials)(?: is| are|:) [\w.@-]{1,60}+(?: / |:)(?!\d+\b|//)(\S{6,100})"
        r"|(?<!\S)(\S{6,100}+) is (?:my|our|the) (?:\w{1,20} )?password(?= ?(?:[.,!]|$|for\b))",
        re.I,
    ),
    "an API key": re.compile(r"\b(?:my|our) \w{1,20} key is ([A-Za-z0-9]{20,200}+)(?![/-])", re.I),
}
_CARD = re.compile(r"(?<![\w./-])[2-6]\d{3}(?:[ -]?\d){11,12}(?![\w/-]|\.\d)")
_CARD_ISSUER = re.compile(r"(?:4\d|5[1-5]|2[2-7]|6[025])\d{14}|3[47]\d{13}")
_ID_BEFORE = re.compile(r"(?:\b|_)(?:id|order|ticket|tracking|imei|ts)\b\W{0,4}(?:is )?$", re.I)

_LABELS = {
    "a password": (
        r"pass(?:word|wd|phrase|code|wort)|pwd|(?<![a-z])pw|(?<=_)pass|kennwort|mot de passe"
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
    r"pass|pw|kennw|contras|senha|wachtw|hasło|пароль|密|パス|暗証|pin|cv|code|key|token|secret"
    r"|credential|phrase|combination"
)
_LABELLED = re.compile(
    "(?:" + "|".join(f"({label})" for label in _LABELS.values()) + r")(?![a-z_])[\"'*]{0,2}"
    r"(?:(?: (?:for|to|of|on|at|du|de|del|für|voor|para)(?: [^\s:=]{1,60}){1,5}?)??"
    r"(?P<link> {0,3}(?:=>|[:=：是为は])|['’]s(?= )| (?:is|are|was|est|ist|lautet|es|é|è|to"
    r"|(?:has been |is |was )?(?:changed|set|reset) to)(?: now| still)?:?(?= ))|(?= ))"
    r" {0,3}(?=(?P<value>\S{1,200})(?P<rest>[^\n.,;!?]{0,60}))",
    re.I,
)
_NOT_SECRET_LABEL = re.compile(r"(?:page|next|continuation|sync|design|no|the best)[ _-]?$", re.I)
# A variable, a mask, a file or an address says where a secret is, not what it is.
_STAND_IN = re.compile(
    r"\$\{?[A-Z_]+\}?|[<{\[%].*|[*x•.…_-]+|[A-Z]+(?:_[A-Z0-9]+)+|[~.]?/.*|\w+://.*|(?i:your.*)"
    r"|(?:os|process|settings|self|env|request)\..*|\w+\(.*|(?i:1password|oauth2?|2fa|base64)"
    r"|(?i:(?:sha|aes|rs|hs|argon)-?\d+\w*)|\d+-[a-z]+"
)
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


def find_credential(text: str) -> str | None:
    """Name the first credential in the text ("a password"), without repeating it."""
    if found := _SHAPE.search(text):
        return _SHAPE_NAMES[(found.lastindex or 1) - 1]
    if any(not _STAND_IN.fullmatch(url[1]) for url in _URL_PASSWORD.finditer(text)):
        return "a URL with a password"
    if any(_is_key(header[1].strip("\"'`.,")) for header in _HEADER.finditer(text)):
        return "an authorization header"
    for kind, form in _UNLABELLED.items():
        if any(_is_key(stated[stated.lastindex or 1]) for stated in form.finditer(text)):
            return kind
    if any(_is_card(number) for number in _CARD.finditer(text)):
        return "a card number"
    if _LABEL_HINT.search(text.lower()):
        for found in _LABELLED.finditer(text):
            name = next(n for n, label in zip(_LABEL_NAMES, found.groups(), strict=False) if label)
            if _holds_secret(name, found):
                return name
    return None


def _holds_secret(name: str, found: re.Match[str]) -> bool:
    value = found["value"].rstrip(".,;:!?)}。").strip("\"'`“”‘’")
    rest, link = found["rest"], (found["link"] or "").strip()
    if not value or _STAND_IN.fullmatch(value) or _UNITS.match(rest):
        return False
    if _NOT_SECRET_LABEL.search(found.string[max(0, found.start() - 14) : found.start()]):
        return False
    if name == "a PIN":
        is_stated = link not in ("", "to") or found[0].startswith("PIN")
        return is_stated and value.replace("-", "").isdigit() and 3 <= len(value) <= 8
    if name in ("an API key", "a secret"):
        return _is_key(value) and (len(value) >= 16 or link not in ("", "to"))
    if link in ("", "to"):
        return len(value) >= 6 and _mixes_letters_and_digits(value)
    if len(value) >= 4 and (re.search(r"[\d@#$%^&*!_]", value) or found["value"][0] in "\"'`“‘"):
        return True
    if not value.isascii() or found["value"].endswith("?"):
        return False
    ends_here = not rest.strip() or found["value"][-1] in ".,;!" or rest.split()[0] in ("and", "if")
    if ends_here:
        return len(value) >= 4 and not _DESCRIPTION.fullmatch(value)
    # Several words with no grammar between them are a passphrase.
    more = rest.split()
    return len(more) >= 3 and not any(_DESCRIPTION.fullmatch(word) for word in more[:3])


def _is_key(value: str) -> bool:
    if len(value) < 6 or not value.isascii() or _STAND_IN.fullmatch(value):
        return False
    is_long = len(value) >= 20 and value.isalnum()
    return is_long or _mixes_letters_and_digits(value) or (value.isdigit() and len(value) >= 10)


def _mixes_letters_and_digits(value: str) -> bool:
    return any(c.isdigit() for c in value) and any(c.isalpha() for c in value)


def _is_card(found: re.Match[str]) -> bool:
    digits = found[0].replace(" ", "").replace("-", "")
    before = found.string[max(0, found.start() - 20) : found.start()]
    if not _CARD_ISSUER.fullmatch(digits) or _ID_BEFORE.search(before):
        return False
    luhn = (sum(divmod(int(d) * (1 + i % 2), 10)) for i, d in enumerate(reversed(digits)))
    return sum(luhn) % 10 == 0
