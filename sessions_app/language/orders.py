"""Text that addresses the agent and tells it what to do, as injected prompts do.

This is a tripwire for review, not a defence: what keeps a tool from giving orders is that its
results can only ever become facts and mappings.
"""

import unicodedata

from .commands.grammar import Said

_INVISIBLE = dict.fromkeys("\xad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff", "")
_PLAIN = str.maketrans(_INVISIBLE | {"_": " ", "@": " @ "})


def reads_like_orders(text: str) -> bool:
    return Said.of(f". {unicodedata.normalize('NFKC', text).translate(_PLAIN)}").has("<orders>")
