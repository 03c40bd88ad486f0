"""The English words that show whom a sentence is about, and what in it is a value."""


def _table(words: str) -> frozenset[str]:
    return frozenset(words.split())


FIRST_PERSON = _table("i my")
FIRST_PLURAL = _table("we our")
SECOND_PERSON = _table("you your")
THIRD_PERSON = _table("he she they his her their")
SUBJECTS = _table("i we you he she they")
POSSESSIVES = _table("my our your his her their 's")
ARTICLES = _table("a an the")
BE = _table("am is are was were be been being 's")
HAVE = _table("have has had")
NEGATIONS = _table("not no never cannot")

# What follows begins a clause: "..., and I", "since you".
OPENERS = _table(
    """, ; : ( " “ [ { - — | and but or so because since as while when that though although
    also plus btw"""
)
LISTING = _table(", and or &")
# "My wife thinks | 71000 is low" says nothing about the wife.
REPORTING = _table(
    """think thinks thought say says said know knows knew hear heard ask asks asked mention
    mentions mentioned remember remembers forget forgotten noted believe believes guess wonder
    wonders reckon reckons"""
)
# At the start of a clause these ask or suppose: "Do I use Python?"
ASKING = _table("do does did am is are was were have has what which who where why how if whether")
MODALS = _table("can could should would will might must shall")
# They add nothing to a statement: "I really like tea these days".
FILLERS = _table(
    """really still actually honestly usually always mostly mainly currently definitely quite
    generally normally often please today nowadays lately daily btw though although since also
    plus yes yeah ok okay well anyway got get gets never already indeed absolutely fyi"""
)
# After a noun, they make no compound with it: "I use Python every day".
AFTERTHOUGHTS = _table(
    """every much lot right anymore instead together alone without near like unless except
    last next lol haha thanks best better full"""
)

# Other people and pets, each under one name for its kind.
_OTHERS = """
    mother mum mom mam, father dad, parent parents, brother brothers, sister sisters, son sons,
    daughter daughters, child children kid kids baby, wife, husband, partner spouse, girlfriend,
    boyfriend, fiance fiancee, ex, grandmother grandma granny gran, grandfather grandpa grandad,
    grandson, granddaughter, aunt, uncle, cousin cousins, niece, nephew, sibling siblings, twin,
    friend friends buddy mate, neighbour neighbor neighbours neighbors, roommate flatmate housemate,
    colleague coworker colleagues coworkers teammate, manager boss, landlord, client clients,
    customer customers, guest guests, dog dogs puppy, cat cats kitten, people everyone somebody
    someone
"""
OTHERS = {word: words[0] for words in map(str.split, _OTHERS.split(",")) for word in words}

# What people do, so that "Tom" in "Tom lives in Porto" is somebody.
PERSON_VERBS = _table(
    """live work like love prefer enjoy hate dislike use earn drive own take move see eat drink
    speak play rent want need pay make run ride visit join teach study attend"""
)
# Only people do these, so that "dentist" in "my dentist lives in Porto" is somebody.
ONLY_PEOPLE = _table("lives lived works worked likes loves prefers drives drove earns speaks")
# Their objects are topics, which other messages may well be about: "I use Python".
TOPIC_WORDS = _table(
    """use uses using used like likes liked love loves prefer prefers preferred enjoy enjoys hate
    hates dislike dislikes want wants favourite favorite fan interested learning speak speaks play
    plays code codes program write writes written answer reply respond format deploy deploys avoid
    database editor language framework stack browser shell library"""
)
NAMING = _table("called named name nickname codename")
TITLES = _table("dr mr mrs ms miss prof professor doctor sir st")
# They say what the number after them is: "order 7731" is not the forgotten desk 7731.
LABELS = _table(
    """order ticket booking invoice port room build line page issue pr flight version error
    status item row step run job case chapter batch sku"""
)
_COUNTING = "two three four five six seven eight nine ten eleven twelve"
NUMBERS = {word: str(number) for number, word in enumerate(_COUNTING.split(), 2)}
CALENDAR = _table(
    """monday tuesday wednesday thursday friday saturday sunday january february march april may
    june july august september october november december"""
)


def third_person(phrase: str) -> str:
    """ "go to" becomes "goes to"."""
    verb, space, rest = phrase.partition(" ")
    if verb.endswith("y") and not verb.endswith(("ay", "ey", "oy", "uy")):
        verb = f"{verb[:-1]}ie"
    elif verb.endswith(("o", "s", "x", "z", "ch", "sh")):
        verb += "e"
    return f"{'ha' if verb == 'have' else verb}s{space}{rest}"
