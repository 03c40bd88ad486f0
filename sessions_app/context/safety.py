"""Tells which facts are constraints on health, safety and diet.

"Suggest a dessert" says nothing of peanuts, so no search can be relied on to bring up an allergy.
Such facts stand, as preferences do.
"""

import re

# What a constraint can be found by.
SAFETY_WORDS = (
    "allergy allergic anaphylaxis anaphylactic epipen intolerant intolerance coeliac celiac "
    "diabetes diabetic insulin epilepsy epileptic seizures asthma asthmatic pregnant breastfeeding "
    "pacemaker warfarin thinners anticoagulants haemophilia hemophilia dialysis chemotherapy "
    "immunocompromised hypertension wheelchair alcoholic sober eat drink heart kidney pressure "
    "diet vegan vegetarian pescatarian kosher halal"
)
CONSTRAINT = re.compile(
    # "I am allergic to peanuts", "My son has coeliac disease", "I take warfarin"
    r"\b(?:allerg(?:y|ies|ic)|anaphyla\w+|epi-?pen|intoleran(?:t|ces?)|co?eliac|diabet(?:es|ic)"
    r"|insulin|epilep\w+|seizures|asthma\w*|pregnant|breastfeeding|pacemaker|warfarin"
    r"|blood thinners?|anticoagulants?|ha?emophilia|dialysis|chemotherapy|immunocompromised"
    r"|hypertension|high blood pressure|wheelchair|recovering alcoholic|sober"
    r"|(?:heart|kidney) (?:condition|disease|failure))\b"
    # "I can't eat gluten"
    r"|\b(?:can['’]?t|cannot|mustn['’]t|must not|don['’]?t|do not|never) (?:eat|drink)\b"
    # "I'm a vegetarian", "We keep kosher", "I am on a low-sodium diet"
    r"|\b(?:i['’]?m|am|is|are|['’]re|been|went|keeps?|eats?) (?:(?:a|now|strict\w*|only) ){0,2}"
    r"(?:vegan|vegetarian|pescatarian|kosher|halal)\b"
    r"|\b(?:follows?|following|on) an? (?:[\w-]+,? ){1,3}diet\b",
    re.IGNORECASE,
)
# "I research diabetes", "Our app tracks allergies": it is their subject, and not their state.
ONLY_A_SUBJECT = re.compile(
    r"\b(?:research\w*|stud(?:y|ies|ying)|thesis|paper|article|app|dataset|charity|sells?"
    r"|writing about|works? (?:on|in|for|at))\b[^,;.]{0,30}$",
    re.IGNORECASE,
)
LONGEST = 500


def is_a_constraint(text: str) -> bool:
    found = CONSTRAINT.search(text) if len(text) <= LONGEST else None
    return found is not None and not ONLY_A_SUBJECT.search(text[: found.start()])
