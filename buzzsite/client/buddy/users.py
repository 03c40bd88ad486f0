"""Keeps an adapter to one user.

Buddy names no user when it deletes or reads a session, and a `Memory` that threads share files
rows under the wrong one. So the client decides, and Buddy's word is only checked against it.
"""

from buzzsite.client import Client, Invalid

# Of memories' keys and DMs' names. `buzzsite import` files Buddy's stores the same way.
PREFIX = "buddy/"
# Buddy's name for the user when its application names none.
NOBODY = "default"


def user_of(client: Client) -> str:
    return client.user_id or NOBODY


def check_user(client: Client, user_id: str | None) -> None:
    if user_id not in (None, user_of(client)):
        raise Invalid(
            f"This store is bound to {user_of(client)!r}, and Buddy asked for {user_id!r}. "
            "Give the agent and the client the same user_id, and each user a store of their own, "
            "made with client.for_user(user_id).",
            field="user_id",
        )
