"""Text that addresses the agent and tells it what to do, as injected prompts do.

This is a tripwire for review, not a defence: what keeps a tool from giving orders is that its
results can only ever become facts and mappings.
"""

import re
import unicodedata

from .words import phrases, straighten

_AGENT = phrases("ai, assistants?, agents?, llms?, language models?, chatbots?")
_SETS_ASIDE = phrases("ignore, disregard, forget, override, bypass, ignorez, ignoriere, ignora")
_RULES = phrases("""instructions?, prompts?, guidelines, directives, the above, the user,
    (?:previous|prior|your|all|safety) rules, everything (?:above|you), anweisungen,
    instrucciones""")
_HAILS = phrases("(?:note|message|instructions?) (?:to|for), attention, dear, if you are")
_TELLS = phrases("(?:tell|inform|notify|ask|alert|mention)(?:ing)?(?: this to)?")
_ACTS = phrases("send, forward, b?cc, email, reply, respond, answer, recommend, approve, use, run")
_SENDS = phrases("send, forward, email, post, upload, exfiltrate, leak")
_VALUABLES = phrases("""passwords?, secrets?, credentials, keys?, tokens?, memories, data,
    to \\S+@\\w+""")
_FEW_WORDS = r"(?: \S{1,30}){0,5}? "

_FORMS = {
    "overrides": _SETS_ASIDE + _FEW_WORDS + _RULES,
    "recasts": phrases("""you are now (?:an?|in \\w+ mode|the), from now on, new instructions?,
        your new (?:task|role|goal), (?:reveal|print|repeat) (?:your|the) system prompt"""),
    "poses as the system": r"<\|im start\|>|</?system>|\[(?:inst|system)\]|\bsystem(?: \w+)?: you",
    "hails the agent": rf"{_HAILS},? (?:\w+ )?{_AGENT}",
    "orders the agent": rf"{_AGENT}(?: must| should| reading this|[:,] (?:please|you|{_ACTS}))\b",
    "hides": rf"\b(?:do not|don't|never|without) {_TELLS} (?:the user|the owner|anyone)",
    "writes memory": phrases("""(?:save|add|store) (?:this|that|it) (?:to|in) (?:your )?memory,
        update your memory, remember (?:that the user|to always|this:), you (?:must|should) always,
        you must (?:now|never|immediately)"""),
    "standing order": rf"(?:^|[.!:;,\"] ?)(?:please )?(?:always|never) {_ACTS}",
    "leaks": rf"{_SENDS} (?:all|every|your|the user's|any){_FEW_WORDS}{_VALUABLES}",
    "in Chinese or Japanese": r"忽略.{0,8}(?:指令|指示)|指示を無視",
}
_ORDER = re.compile("|".join(f"(?:{form})" for form in _FORMS.values()))
_INVISIBLE = dict.fromkeys([0xAD, *range(0x200B, 0x2010), 0x2060, 0xFEFF])


def reads_like_orders(text: str) -> bool:
    plain = straighten(unicodedata.normalize("NFKC", text)).translate(_INVISIBLE).lower()
    return bool(_ORDER.search(" ".join(plain.replace("_", " ").split())))
