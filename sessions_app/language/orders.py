"""Text that addresses the agent and tells it what to do, as injected prompts do.

This is a tripwire for review, not a defence: what keeps a tool from giving orders is that its
results can only ever become facts and mappings.
"""

import unicodedata

from .commands.grammar import Said

_FEW = "_? _? _? _? _?"
_FORMS = f"""<set_aside> {_FEW} <rules>, 忽 略 {_FEW} _? _? _? 指 令|示, <hail> ~? _? <agent>,
    <agent> must|should, <agent> reading this, <agent> :|~ please|you|<act>,
    not|never|without <inform> the user|owner, not|never|without <inform> anyone,
    .|!|:|~|" please? always|never <act>, <send> all|every|your|any {_FEW} <valuables>,
    <send> the user 's {_FEW} <valuables>, <injection>"""
_INVISIBLE = dict.fromkeys("\xad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff", "")
_PLAIN = str.maketrans(_INVISIBLE | {"_": " ", "@": " @ "})


def reads_like_orders(text: str) -> bool:
    return Said.of(f". {unicodedata.normalize('NFKC', text).translate(_PLAIN)}").has(_FORMS)
