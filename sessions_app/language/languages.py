"""Lasting statements in languages other than English, known by how they open.

The classifier reads English only. These tables are narrow on purpose: they miss more than it
does, and let in little.
"""

import re

from .words import phrases, straighten

_PREFERENCES = {
    "fr": """j'aime(?! bien ton), j'adore, je préfère, je déteste, je n'aime (?:pas|plus),
        je ne (?:mange|bois|supporte) (?:pas|plus|jamais), (?:mon|ma) \\w+ préférée? est""",
    "de": """ich (?:mag|liebe|bevorzuge|hasse), ich \\w+ (?:am liebsten|lieber|gerne?|nie),
        ich (?:esse|trinke) keine?n?, meine? lieblings\\w+""",
    "es": """(?:no )?me (?:gustan?|encantan?), prefiero, odio, detesto, no (?:como|bebo|soporto),
        mi \\w+ favorit[oa] es""",
    "it": "(?:non )?mi (?:piace|piacciono), preferisco, adoro, non (?:mangio|bevo|sopporto)",
    "pt": "(?:não )?gosto d[eoa]s?, prefiro, odeio, não (?:como|bebo)",
    "nl": "ik (?:hou|houd) (?:niet )?van, ik haat, ik \\w+ (?:liever|graag), ik (?:eet|drink) geen",
    "pl": "(?:nie )?lubię, wolę, uwielbiam, nie jem",
    "sv": "jag (?:gillar|älskar|föredrar|hatar)",
    "ru": "я (?:не )?(?:люблю|предпочитаю|ненавижу|ем), мне (?:не )?нрав[ия]тся",
}
_FACTS = {
    "fr": """je m'appelle, j'habite, je vis (?:à|en|au), je travaille (?:chez|comme|pour|à),
        je parle (?!de), j'ai (?:\\d+ ans|déménagé|\\w+ (?:enfants|chats?|chiens?)), j'utilise,
        je suis (?:allergique|végétarien(?:ne)?|végane?|née?|mariée?|\\w+(?:eur|euse|iste|ière)),
        (?:ma|mon) (?:femme|mari|fille|fils|sœur|frère|chien|chat) (?:s'appelle|habite)""",
    "de": """ich (?:heiße|heisse|wohne|lebe|spreche|benutze|nutze), mein (?:name|geburtstag) ist,
        ich arbeite (?:bei|als|für), ich habe \\w+ (?:kinder|katzen?|hunde?), meine? \\w+ heißt,
        ich bin (?:allergisch|vegetarier(?:in)?|veganer(?:in)?|verheiratet|\\d+ jahre),
        ich bin (?:gegen \\w+ allergisch|nach \\w+ (?:um)?gezogen)""",
    "es": """me llamo, mi (?:nombre|cumpleaños) es, vivo en, trabajo (?:en|como|para|de), me mudé,
        soy (?!yo)\\w+, tengo (?:\\d+ años|alergia|\\w+ (?:hij[oa]s?|gatos?|perros?)),
        mi \\w+ se llama""",
    "it": """mi chiamo, (?:vivo|abito) (?:a|in), lavoro (?:come|per|presso|a|da),
        sono (?:allergic|vegetarian|vegan|nat|sposat)[oa], ho (?:\\d+ anni|\\w+ figli)""",
    "pt": """(?:o )?meu nome é, chamo-me, me chamo, (?:moro|vivo) (?:em|n[oa]),
        trabalho (?:como|n[oa]|em), sou (?!eu)\\w+, tenho (?:\\d+ anos|alergia|\\w+ filh[oa]s)""",
    "nl": """ik (?:heet|woon|spreek), mijn naam is, ik werk (?:bij|als|voor),
        ik ben (?:allergisch|vegetariër|\\d+ jaar)""",
    "pl": "mam na imię, nazywam się, mieszkam w, pracuję (?:jako|w)",
    "sv": "jag (?:heter|bor), jag (?:jobbar|arbetar) (?:som|på)",
    "ru": "меня зовут, я живу, я работаю (?:в|на), у меня аллергия",
}
_UNSPACED = {
    "preference": (
        r"我(?:很|最|更|不|非常|比较|特别|不太)?(?:喜欢|喜歡|讨厌|討厭|偏好|爱吃)|我不[吃喝]"
        r"|.{1,30}[がは](?:大?好き|大?嫌い|苦手)(?:です|だ|。|$)"
    ),
    "fact": (
        r"我(?:叫|的名字|住在|的生日|是一[名位个]|对.{1,12}过敏|在.{1,16}工作|搬到|是素食)"
        r"|(?:私|僕)の(?:名前|誕生日)は|.{1,30}(?:に住んで|で働いて|として働いて|と申します|アレルギー)"
    ),
}
_OPENINGS = {
    kind: re.compile(rf"(?:yo |eu |io )?{phrases(','.join(rows.values()))}|{_UNSPACED[kind]}", re.I)
    for kind, rows in (("preference", _PREFERENCES), ("fact", _FACTS))
}
# "Mon éditeur est Vim": something of the speaker's is given a name or a number.
_OWNED = phrases("""mon, ma, notre, meine?, unsere?, mi, nuestr[oa], mijn, onze, ons, mój, moja,
    (?:il |la )?(?:mi[oa]|nostr[oa]), (?:o |a )?(?:meu|minha|noss[oa]), vår, мо[йя], наша?""")
_NAMING = phrases("""(?:est|ist|es|è|é|is|är|jest|to)(?: (?:à|um|am|in|en|a las|alle|às|om))?,
    s'appelle, heißt, se llama, si chiama, se chama, heet, heter, зовут""")
_NAMES_OWN = re.compile(rf"(?i:{_OWNED}(?: [\w'-]+){{1,3}} {_NAMING}) [A-ZÀ-ÞА-Я\d]")
# "Me gusta tu idea" is about the conversation, not the person.
_ABOUT_THE_CHAT = re.compile(
    phrases("""ça, cette, ton, ta, votre, deine?n?, diese[nrs]?, dich, eso, esto, esta, tu, tua,
        questo, questa, isso, sua, dit, jouw, это, idea, idée, idee, ideia, das(?=\\W*$)""")
    + "|这个|你|これ|それ",
    re.I,
)
_FOREIGN_WORDS = re.compile(
    phrases("""je, le, les, est, une, pas, ich, ist, der, das, und, nicht, el, los, que, por, una,
        il, che, di, não, uma, het, een, ik, niet, jag, się, merci, danke, gracias, estoy, está,
        esto, gusta""")
    + r"|[^\W\x00-\u024f]{2}",
    re.I,
)
_ENGLISH_WORDS = re.compile(phrases("i, my, the, is, are, we, our, and, of, to"), re.I)


def foreign_kind(sentence: str) -> str:
    """ "preference" or "fact" for a lasting statement in another language, else ""."""
    plain = straighten(sentence)
    if _ABOUT_THE_CHAT.search(plain) or len(_ENGLISH_WORDS.findall(plain)) > 1:
        return ""
    otherwise = "fact" if _NAMES_OWN.match(plain) else ""
    return next((kind for kind, opening in _OPENINGS.items() if opening.match(plain)), otherwise)


def is_foreign(sentence: str) -> bool:
    return len(_FOREIGN_WORDS.findall(sentence)) > len(_ENGLISH_WORDS.findall(sentence))
