"""The invented history that `benchmarks.context` uses, and the person who has it."""

import random
import time
from itertools import product

MEMORIES = 100
SUBJECTS = ("The pallet", "My sister", "Our landlord", "The night shift", "A customer", "The van")
DEEDS = ("was late for", "asked about", "paid for", "complained of", "cancelled", "photographed")
THINGS = (
    *("the cold store", "a violin lesson", "the tax return", "last week's delivery", "the roof"),
    *("a trip to Porto", "the new scanner", "the allotment", "a dental check", "the choir"),
)
SENTENCES = [" ".join(words) + "." for words in product(SUBJECTS, DEEDS, THINGS)]


def texts(count):
    chance = random.Random(count)
    return ["{} {} Order {}.".format(*chance.sample(SENTENCES, 2), n) for n in range(count)]


def question(number):
    return f"Who {DEEDS[number % len(DEEDS)]} {THINGS[number % len(THINGS)]}?"


class Person:
    """An end user, with a history of so many messages in so many chats."""

    def __init__(self, client, messages, chats):
        self.client, self.messages, self.chats = client, messages, chats
        self.recalled = 0
        self.id = f"{messages}-in-{chats}"
        self.size = f"{messages:,}", f"{chats:,}"

    def post(self, path, **body):
        reply = self.client.post(path, json=body, params={"user_id": self.id})
        return reply.raise_for_status().json()

    def open(self):
        for number in range(MEMORIES):
            self.post("memories/", text=f"Depot {number} opens at {number % 12 + 1}.")
        channel = self.post("channels/", name="chat 0", kind="dm")["id"]
        self.session = f"sessions/{self.post('sessions/', channel=channel)['id']}/"

    def turn(self, number):
        """The seconds that its context took. Each follows a new message, as a real one does."""
        # Not the question: with no worker, each recalled one would be read for credentials again.
        said = [{"role": "user", "content": "Go on."}]
        self.post(f"{self.session}messages/", messages=said, history=True)
        began = time.perf_counter()
        context = self.post(f"{self.session}context/", query=question(number))
        seconds = time.perf_counter() - began
        self.recalled += len(context["passages"])
        return seconds

    def search(self, number):
        """The seconds that a search of all their chats took."""
        began = time.perf_counter()
        if not self.post("messages/search/", query=question(number))["results"]:
            raise RuntimeError(f"{self.id} found nothing.")
        return time.perf_counter() - began
