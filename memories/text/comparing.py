"""Compares one sentence with one fingerprint."""

from collections import defaultdict

from memories.text import english as en
from memories.text.clauses import AGENT, ME, SPEAKER, THEY, Word
from memories.text.fingerprint import Fingerprint, Mark
from memories.text.values import Strength, Value

# Up to so many terms meet by chance, so they must stand together.
SHORT = 3
# How many other terms may lie among those of a longer statement, for each of its own.
SLACK = 2
_NO_SUBJECT = en.OPENERS | en.FILLERS | en.REPORTING | en.NEGATIONS | {"the", "*", "•", "'"}


class Sentence:
    def __init__(self, words: list[Word], mark: Mark) -> None:
        self.words, self.mark, self.me = words, mark, mark(ME)
        self.terms = [mark(word.token.term) for word in words]
        self.places: defaultdict[str, list[int]] = defaultdict(list)
        for at, word in enumerate(words):
            for term in {word.token.term, *word.token.parts}:
                self.places[mark(term)].append(at)

    def states(self, fact: Fingerprint) -> bool:
        wanted = set(fact.terms)
        if not wanted <= self.places.keys():
            return False
        says = self._says_short if len(fact.terms) <= SHORT else self._says_long
        return any(says(fact, at) for term in wanted for at in self.places[term])

    def quotes(self, fact: Fingerprint) -> bool:
        return len(fact.terms) > 1 and bool(self._starts_of(fact.terms))

    def repeats_value(self, fact: Fingerprint) -> bool:
        return any(
            self._tells(fact, value, at) and not self._is_explained(fact, at)
            for value in fact.values
            for at in self._starts_of(value.terms)
        )

    def _says_long(self, fact: Fingerprint, start: int) -> bool:
        end = start + len(fact.terms) * (1 + SLACK)
        if not all(any(start <= at < end for at in self.places[term]) for term in fact.terms):
            return False
        word = self.words[start]
        return word.negated == fact.negated and not self._is_of_another(fact, start)

    def _says_short(self, fact: Fingerprint, start: int) -> bool:
        word, end = self.words[start], self._end_of_run(fact, start)
        if end is None or word.negated != fact.negated or word.asserted < fact.asserted:
            return False
        if self._is_compound(end) or self._is_of_another(fact, start):
            return False
        if fact.who != self.me:
            return True
        if not word.first:
            return False
        if len(fact.cues) > 1 or self.words[end].who == ME != word.who:
            return True  # "Blue is my favourite colour"
        if word.who == ME:
            # "I asked, and vegan is fine" has passed on to another subject.
            inherited = set(word.before) <= en.OPENERS - {"as"}
            return len(fact.terms) > 1 or not inherited or end == len(self.words) - 1
        if len(fact.terms) == 1:
            return len(self.words) == 1 and set(word.before) <= _NO_SUBJECT
        # "Likes tea" is a note about the person, and "Use Python" an order.
        orders = word.lower in en.PERSON_VERBS or word.lower.endswith("ing")
        is_note = set(word.before) <= _NO_SUBJECT and not orders
        return self.terms[start] == fact.terms[0] and (fact.fragment or is_note)

    def _end_of_run(self, fact: Fingerprint, start: int) -> int | None:
        """Where its terms end, if only a list parts them: "I like coffee and tea"."""
        missing, parted = set(fact.terms), False
        for at in range(start, min(start + 8, len(self.words))):
            word = self.words[at]
            if at > start and not en.SUBJECTS.isdisjoint(word.before):
                return None
            if self.terms[at] not in missing:
                parted = True
                continue
            if parted and not set(word.before) - en.ARTICLES <= en.LISTING:
                return None
            if parted and en.LISTING.isdisjoint(word.before):
                return None
            missing.remove(self.terms[at])
            parted = False
            if not missing:
                return at
        return None

    def _is_compound(self, at: int) -> bool:
        """ "Tea supplier" and "Python's parser" are not about tea and Python."""
        if at + 1 == len(self.words):
            return False
        after = self.words[at + 1]
        is_noun = after.lower.isalpha() and not after.lower.endswith("ly")
        return after.before in ((), ("'s",)) and is_noun and after.lower not in en.AFTERTHOUGHTS

    def _is_of_another(self, fact: Fingerprint, at: int) -> bool:
        who = self.words[at].who
        if who in ("", AGENT) or self._is_the_facts(fact, who):
            return False
        if who == ME:
            return bool(fact.who) and self.terms[at] not in fact.cues
        return not (who == THEY and fact.who not in ("", self.me))

    def _is_the_facts(self, fact: Fingerprint, who: str) -> bool:
        return self.mark(who) == fact.who or self.mark(who) in fact.terms

    def _tells(self, fact: Fingerprint, value: Value, at: int) -> bool:
        word = self.words[at]
        if value.strength == Strength.VALUE:
            return True
        if value.strength == Strength.NAME and word.token.written[0].isupper():
            return True
        if value.strength == Strength.FAMILIAR:
            return not self._has_other_topic(fact, at)
        is_theirs = word.who == ME and word.before[-1:] in (("my",), ("your",))
        if is_theirs and fact.who == self.me and word.lower.isalpha() and not self._is_compound(at):
            return True  # "With my diabetes"
        return self._hints(fact, at)

    def _hints(self, fact: Fingerprint, at: int) -> bool:
        """Whether its common values are all here, beside what they are values of."""
        word = self.words[at]
        if not all(each.terms[0] in self.places for each in fact.values if not each.strength):
            return False
        if not set(fact.cues) <= self.places.keys():
            # "Since you are in London"
            is_place = word.first and word.before[-2:] in (("are", "in"), ("am", "in"))
            return is_place and word.who == ME and fact.who == self.me
        if self._is_compound(at) and self.terms[at + 1] not in fact.terms:
            return False
        for place in self.places[fact.cues[0]]:
            cue = self.words[place]
            leads = cue.first or abs(place - at) == 1 or fact.who != self.me
            is_theirs = (
                (cue.who == ME and cue.asserted) or fact.who != self.me or len(fact.cues) > 1
            )
            if leads and is_theirs and not self._is_of_another(fact, place):
                # "I live in Ghent, not in London" has another value.
                return not word.negated or fact.negated
        return False

    def _has_other_topic(self, fact: Fingerprint, at: int) -> bool:
        """As "The conference is in Porto" has, and "I am in Porto" and "Is Porto big?" have not."""
        start = next((place for place in range(at, 0, -1) if self._begins_clause(place)), 0)
        head, after = self.words[start], self.words[at + 1 : at + 2]
        is_alone = start == at and all(word.first for word in after)
        if is_alone or not head.asserted or self.terms[start] in fact.cues:
            return False
        return head.who != ME or (start < at and not en.POSSESSIVES.isdisjoint(head.before))

    def _begins_clause(self, at: int) -> bool:
        """ "My brother" does not in "I live with my brother"."""
        word = self.words[at]
        return word.first and not set(word.before).isdisjoint(en.OPENERS | en.SUBJECTS)

    def _is_explained(self, fact: Fingerprint, at: int) -> bool:
        """Whether the sentence gives the value another reason to be there."""
        word = self.words[at]
        if word.token.term.isdigit() and self._labels(fact, at):
            return True
        if self._numbers_another(fact):
            return True
        if word.who in ("", AGENT) or self._is_the_facts(fact, word.who):
            return False
        if word.surely_somebody and (fact.who or word.who != SPEAKER):
            return True
        if word.who == ME and fact.who in ("", self.me):
            return False
        if word.who == THEY and fact.who != self.me:
            return False
        # "Tom is allergic to penicillin" says the same of another.
        return any(
            term in self.places
            and not any(term in value.terms for value in fact.values)
            and self._is_of_another(fact, self.places[term][0])
            for term in fact.terms
        )

    def _labels(self, fact: Fingerprint, at: int) -> bool:
        for place in (at - 1, at - 2):
            if place < 0 or not set(self.words[place + 1].before) <= {":", '"', "=", "#"}:
                break
            if self.words[place].lower in en.LABELS:
                return self.terms[place] not in fact.terms
            if self.words[place].lower not in ("id", "number"):
                break
        return False

    def _numbers_another(self, fact: Fingerprint) -> bool:
        """ "Kiln 8" is not "kiln 7", nor the "Q2 budget" the "Q1 budget"."""
        if len(fact.cues) < 2 or set(fact.cues) <= self.places.keys():
            return False
        return any(
            self.terms[near] not in fact.terms and not self.words[near].lower.isalpha()
            for cue in fact.cues
            for at in self.places.get(cue, ())
            for near in (at - 1, at + 1)
            if 0 <= near < len(self.words) and not self.words[max(at, near)].before
        )

    def _starts_of(self, terms: tuple[str, ...]) -> list[int]:
        starts = self.places.get(terms[0], [])
        return [at for at in starts if tuple(self.terms[at + 1 : at + len(terms)]) == terms[1:]]
