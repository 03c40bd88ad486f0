"""Puts into a record's text what its other fields say about whom and what it concerns."""

from memories.exchange.prose import rules

# Without them, "Allergic to nuts" would be said of the owner.
SUBJECTS = ("person", "who", "about", "contact", "customer", "entity", "subject")


def about(subject: str, text: str) -> str:
    is_said = set(rules.words_of(subject)) <= set(rules.words_of(text))
    return text if is_said or not text.strip() else f"{subject}: {text}"


def under(category: str, text: str) -> str:
    """A fragment under "Dislikes" or "Never" needs that word, and a topic is no part of it."""
    stands_alone = rules.is_of_the_person(text) or rules.DECIDED.match(text)
    return about(category, text) if rules.names_a_list(category) and not stands_alone else text
