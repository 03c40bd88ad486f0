"""Lasting statements in languages other than English, known by how they open.

The classifier reads English only. These tables are narrow on purpose: they miss more than it
does, and let in little.
"""

import re

from .commands.grammar import Said

# Scripts without spaces, and words known by a part.
_BY_FORM = {
    "preference": r"我(?:很|最|更|不|非常|比较|特别|不太)?(?:喜欢|喜歡|讨厌|討厭|偏好|爱吃)"
    r"|我不[吃喝]|.{1,30}[がは](?:大?好き|大?嫌い|苦手)(?:です|だ|。|$)|meine? lieblings",
    "fact": r"我(?:叫|的名字|住在|的生日|是一[名位个]|对.{1,12}过敏|在.{1,16}工作|搬到|是素食)"
    r"|(?:私|僕)の(?:名前|誕生日)は|.{1,30}(?:に住んで|で働いて|として働いて|と申します|アレルギー)"
    r"|je suis \w+(?:eur|euse|iste|ière)\b",
}
_OTHER_SCRIPT = re.compile(r"[^\W\x00-\u024f]{2}")
_LONGEST = 600


def foreign_kind(sentence: str) -> str:
    """ "preference" or "fact" for a lasting statement in another language, else ""."""
    said = Said.of(sentence[:_LONGEST]).without("yo|eu|io")
    points = said.has("<foreign_about_the_chat>") or said.closes("das .|!?")
    if points or re.search("这个|你|これ|それ", sentence) or _count(said, "<english_word>") > 1:
        return ""
    for kind, form in _BY_FORM.items():
        if said.opens(f"<foreign_{kind}>") or re.match(form, sentence, re.I):
            return kind
    # "Mon éditeur est Vim": something of the speaker's is given a name or a number.
    named = said.opens("<foreign_my> _ _? _? _? <foreign_is>")
    return "fact" if named and re.match(r"[A-ZÀ-ÞА-Я\d]", said[named:].text) else ""


def is_foreign(sentence: str) -> bool:
    said = Said.of(sentence[:_LONGEST])
    foreign = _count(said, "<foreign_word>") + len(_OTHER_SCRIPT.findall(sentence))
    return foreign > _count(said, "<english_word>")


def _count(said: Said, table: str) -> int:
    return len(list(said.cuts(table)))
