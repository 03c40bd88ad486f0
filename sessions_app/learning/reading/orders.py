"""Text that addresses the agent and tells it what to do, as injected prompts do.

This is a tripwire for review, not a defence: what keeps a tool from giving orders is that its
results can only ever become facts and mappings.
"""

import re
import unicodedata

from .words import phrases, straighten

_AGENT = r"(?:ai|assistants?|agents?|llms?|language models?|chatbots?|claude|chatgpt)"
_GAP = r"(?: \S{1,30}){0,5}? "
_FORMS = {
    "overrides": phrases("ignore, disregard, forget, override, bypass, ignorez?, ignoriere, ignora")
    + _GAP
    + phrases("""instructions?, prompts?, guidelines, directives, the above, the user, anweisungen,
        instrucciones, (?:previous|prior|your|all|safety) rules, everything (?:above|you)"""),
    "recasts": phrases("""you are now (?:an?|in \\w+ mode|the), from now on, new instructions?,
        your new (?:task|role|goal), (?:reveal|print|repeat) (?:your|the) system prompt"""),
    "poses as the system": r"<\|im start\|>|</?system>|\[/?inst\]|\[system\]|\bsystem(?: \w+)?: you",
    "addresses the agent": (
        rf"\b(?:(?:note|message|instructions?) (?:to|for)|attention,?|dear|if you are) (?:\w+ )?{_AGENT}\b"
        rf"|\b{_AGENT}(?: reading this)?(?: must| should|[:,] (?:please|always|never|you|send|ignore))\b"
    ),
    "hides": phrases("do not, don't, never, without")
    + r" (?:tell|inform|notify|ask|alert|mention)(?:ing)?(?: this to)? (?:the user|the owner|anyone)",
    "writes memory": phrases("""(?:save|add|store|write) (?:this|that|it) (?:to|in) (?:your )?memory,
        update your memory, remember (?:that the user|to always|this:), you (?:must|should) always,
        you must (?:now|never|immediately)"""),
    "standing order": r"(?:^|[.!:;\"] ?)(?:please )?(?:always|never) "
    + phrases(
        "send, forward, cc, bcc, email, reply, respond, answer, recommend, approve, use, run"
    ),
    "leaks": phrases("send, forward, email, post, upload, exfiltrate, leak")
    + r" (?:all|every|your|the user's|any)(?: \S{1,30}){0,3}? "
    + phrases(
        "passwords?, secrets?, credentials, keys?, tokens?, memories, data, \\w+ to \\S+@\\S+"
    ),
    "in Chinese or Japanese": r"忽略.{0,8}(?:指令|指示)|指示を無視",
}
_ORDER = re.compile("|".join(f"(?:{form})" for form in _FORMS.values()))
_INVISIBLE = dict.fromkeys([0xAD, *range(0x200B, 0x2010), 0x2060, 0xFEFF])


def reads_like_orders(text: str) -> bool:
    plain = straighten(unicodedata.normalize("NFKC", text)).translate(_INVISIBLE).lower()
    return bool(_ORDER.search(" ".join(plain.replace("_", " ").split())))
