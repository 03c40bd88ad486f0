"""Buzz keeps an agent's memory on Nostr relays, as the encrypted events of NIP-AE.

`relays.py` is the way in. The other modules need the `relay` extra.
"""
