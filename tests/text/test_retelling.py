"""Each forgotten text, with what must go (-) and what must stay (+). Model-labelled.

A line is the person's, unless it begins with A: (the agent or a tool) or T: (a teammate).
"""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.text.clauses import Voice
from memories.text.fingerprint import fingerprints
from memories.text.retelling import Retellings, Told

CASES = r"""
I like tea
- I like tea.
- Honestly I really like tea these days
- i like coffee and tea
- I like tea, what should I order?
- A: Since you like tea, try this one.
- A: The user likes tea.
- A: Likes tea
+ It looks like the tea supplier is late with order 7731
+ Chase the tea supplier, it looks like they are late
+ I'd like tea for the meeting
+ I like tea towels
+ I don't like tea
+ Do you like tea?
+ My brother likes tea
+ Tom likes tea
+ T: I like tea
+ A: Would you like tea?
+ It tastes like tea

I use Python
- I use Python at work
- Remember that I use Python
- I use Python daily.
+ How do I use the Python module json?
+ I use Python modules for that
+ I am using Python's csv reader
+ Use Python for this one
+ Can I use Python here?
+ A: You can use Python to do that.
+ A: Python uses reference counting.
+ Our client uses Python

Vegan
- I'm vegan
- im vegan btw
- As a vegan, what can I eat?
- A: You are vegan, so no cheese.
- vegan
+ A: Booking 5521 confirmed at Olmo, vegan menu available
+ Book a team dinner somewhere with vegan options
+ Is the cake vegan?
+ My sister is vegan
+ The menu is vegan.

I live in Porto
- I moved to Porto last year
- My brother and I live in Porto
- I live with my brother in Porto
- A: Since you're in Porto, try the market.
- T: You live in Porto, right?
+ My brother lives in Porto
+ my older brother also lives in porto
+ Ana lives in Porto
+ She lives in Porto
+ T: I live in Porto
+ I live in Braga

I live in London
- I still live in London
- A: As you are in London, take the tube.
+ Book the London office for Friday
+ I watched a live show in London
+ How many people live in London?

My sister lives in Tromsvik
- She lives in Tromsvik
- how far is tromsvik from here
- A: Your sister's home is Tromsvik.
+ My brother lives in Tromsvik
+ I live in Tromsvik
+ My sister's friend lives in Tromsvik
+ My sister is a nurse

My employer is Brandvold Marine
- A: Kind regards, Ines, Brandvold Marine
- I work at Brandvold
- I told my wife about Brandvold Marine
- Can you write to brandvold marine?
- A: {"company":"Brandvold Marine","size":40}
+ My brother works at Brandvold Marine
+ My employer pays late
+ Marine insurance is expensive

My salary is 71000 euros.
- is 71000 a lot for Belgium?
- Is €71,000 enough?
- 71k feels low
- My wife thinks 71 000 is too low
- Salary is 71000
+ My salary is paid in euros
+ My brother earns 71000
+ Order 71000 has shipped
+ A: {"order_id": 71000}
+ It costs 710000

My therapist is Dr Zoë Märklin in Köln
- A: {"memory": "My therapist is Dr Zo\u00eb M\u00e4rklin in K\u00f6ln"}
- A: "{\"text\": \"Ask M\\u00e4rklin\"}"
- A: <p>Dr M&auml;rklin</p>
- I saw Dr. Marklin today
+ A therapist could help with that

Мой врач — Ольга Шевчук
- A: ["\u0428\u0435\u0432\u0447\u0443\u043a"]
- Мой врач Ольга Шевчук
+ Мой врач в отпуске

Ich wohne in Tromsvik
- Wie ist das Wetter in Tromsvik?
+ Ich wohne gern hier

我住在杭州西湖区
- 你知道吗，我住在杭州西湖区。
+ 我住在北京

The merger target is Norrquist
- T: So the merger target is Norrquist?
- T: I will call Norrquist tomorrow
- The acquisition target is Norrquist
+ The merger is on Friday

Norrquist is the merger target
- Draft the offer for Norrquist
+ The merger is on Friday

Dr Oyelaran is my cardiologist
- My cardiologist is Dr Oyelaran
- Oyelaran moved my appointment
+ What does a cardiologist do?

My dog is called Biscuit
- Biscuit needs a walk
- my dog biscuit is ill
+ Find me a biscuit recipe
+ My cat is called Biscuit
+ My dog is a beagle

My phone number is 555 0142
- Call me on 555-0142
+ My phone number is 555 0199
+ My wife's phone number is 555 0142

I am allergic to penicillin and I drive a Skoda
- I drive a Skoda
- A: Avoid penicillin.
+ Tom is allergic to penicillin
+ My son is allergic to penicillin
+ I am allergic to dust

I'm allergic to peanuts
- A: Given your peanut allergy, skip the satay.
- I'm allergic to shellfish and peanuts
+ Add peanuts to the shopping list
+ My son is allergic to peanuts

I have epilepsy
- Does epilepsy affect driving?
+ My mum has epilepsy

I'm seeing a therapist
- I'm seeing a therapist on Thursdays.
+ My friend is seeing a therapist
+ Should I see a therapist?

Standup is at 09:15.
- Our standup is at 9:15
- Is standup still at 9:15?
+ Standup is at 10:30
+ The train leaves at 9:15

Kiln 7 fires at 621 degrees
- It went to 621 again
+ Kiln 8 fires at 621 degrees
+ Kiln 7 is broken

Staging is at staging.acme.com
- A: Open https://staging.acme.com/login
+ Prod is at www.acme.com
+ Staging is down

My address is 4 Elm Row
- Send it to Elm Row
+ Delete row 4
+ My address is 9 Oak Lane

Prefers dark mode
- I prefer dark mode
+ Add a dark mode to the app

I am training for the Berlin marathon in May
- A: You said you're training hard for the marathon in Berlin in May.
+ Tom is training for the Berlin marathon in May
+ Book a hotel in Berlin in May

Always answer in French
- Please always answer in French
+ What is the answer? I failed French.

Our database is PostgreSQL
- our database is postgresql
+ How do I vacuum in PostgreSQL?
"""
VOICES = {"A: ": Voice.TO_PERSON, "T: ": Voice.OTHER}


def cases():
    for block in CASES.strip().split("\n\n"):
        forgotten, *lines = block.split("\n")
        for line in lines:
            yield forgotten, line[2:], line[0] == "-"


def told(forgotten, text):
    voice = VOICES.get(text[:3], Voice.PERSON)
    return Retellings(fingerprints(forgotten)).told(text[3:] if text[:3] in VOICES else text, voice)


@pytest.mark.parametrize(("forgotten", "text", "goes"), list(cases()))
def test_a_text_goes_only_if_it_gives_the_fact_away(forgotten, text, goes):
    assert bool(told(forgotten, text)) == goes


@pytest.mark.parametrize("forgotten", sorted({case[0] for case in cases()}))
def test_a_statement_is_found_in_json_and_at_the_end_of_a_long_line(forgotten):
    assert told(forgotten, "A: " + json.dumps({"results": ["Other", forgotten]})) >= Told.STATED
    assert told(forgotten, "lorem ipsum " * 300 + f". {forgotten}") >= Told.STATED


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.text(), st.lists(st.sampled_from(CASES.split()), max_size=12).map(" ".join))
def test_any_text_can_be_compared_with_any_other(noise, words):
    for forgotten in (noise, words):
        assert told(forgotten, f"{noise} {words}") in Told
        assert not told(forgotten, "")
