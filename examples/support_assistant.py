"""A support assistant that knows the product, remembers each customer, and can erase one.

Set BUZZSITE_TOKEN. Any OpenAI-compatible model answers: set OPENAI_API_KEY, and if need be
OPENAI_BASE_URL and MODEL.
"""

import os

from openai import OpenAI

from buzzsite.client import Client

PRODUCT = [
    {"text": "Refunds reach the customer's card within five working days.", "topics": ["billing"]},
    {"text": "Invoices are under Account, then Billing.", "topics": ["billing"]},
    {"text": "The K2 kettle has a two-year warranty.", "topics": ["kettles"]},
]

url = os.environ.get("BUZZSITE_URL", "http://127.0.0.1:8000")
shop = Client(url, os.environ["BUZZSITE_TOKEN"])
model = OpenAI()


def answer(customer: str, ticket: str, question: str) -> str:
    chat = shop.for_user(customer).session(ticket)
    if commands := chat.say(question).commands:  # Such as "Remember that ..." or "Forget ...".
        reply = " ".join(command.reply for command in commands)
    else:
        messages = chat.context().messages()
        name = os.environ.get("MODEL", "gpt-5-mini")
        completion = model.chat.completions.create(model=name, messages=messages)
        reply = completion.choices[0].message.content or "Sorry, I have no answer."
    chat.reply(reply)
    return reply


# Every customer recalls these, and none can change them. Saving them again adds nothing.
shop.remember_many(PRODUCT, for_end_users=True)

# What Alice says in one ticket is there in her next, and in nobody else's.
print(answer("alice", "ticket-1", "Remember that my kettle is a red K2, bought in March."))
print(answer("alice", "ticket-2", "Is my kettle still under warranty?"))
print(answer("bob", "ticket-3", "Is my kettle still under warranty?"))

# A filter applies before the limit.
for memory in shop.for_user("bob").recall("my money back", topics=["billing"], limit=1):
    print("Help article:", memory.text)

shop.erase_user("alice")
print("Customers:", [user.user_id for user in shop.users()])
