"""The wording of bans, orders and headings."""

import re


def _table(words: str) -> frozenset[str]:
    return frozenset(words.split())


# "Never", "Things to avoid", "Don'ts", "❌ Bad"
BAN = re.compile(
    r"\b(?:never|not|no|don['’]?t['’]?s?|avoid\w*|forbidden|prohibited|banned|disallowed|off.limits"
    r"|anti-?patterns?|bad|wrong|incorrect|invalid|nie(?:mals)?|nicht|verboten|jamais|interdit"
    r"|nunca|prohibido|proibido|não|нельзя|никогда)\b|[❌🚫⛔✗✘]|禁止|不要|禁じ",
    re.IGNORECASE,
)
# These say nothing by themselves, so they head the lines below even without a colon.
LIST_NAMES = (
    # DON'T, You must never, Not allowed
    r"(?:(?:you |we )?(?:must|should) )?(?:never|always|avoid|(?:do )?not)(?: do| use| allowed)?"
    r"|do(?:n['’]?t)?(?:['’]?s)?|forbidden|prohibited|banned|allowed|off.limits|anti-?patterns",
    r"(?:dis)?likes|loves|hates|allergies|allergic to|intolerances|pet peeves",
    r"hobbies|interests|preferences|goals|rules|favou?rites|favou?rite \w+",
    # Foods to avoid, What not to do
    r"(?:\w+ ){1,2}to avoid|(?:things|what|words|topics) (?:not |never )?to (?:\w+ )?\w+",
    r"(?:\w+ )?(?:things|stuff|what) (?:that )?(?:annoys?|bothers?|upsets?) (?:me|us|the user)",
    # Never do these, Do not do any of the following.
    r"(?:\w+ ){0,2}(?:never|not|don['’]t|avoid) (?:\w+ ){0,4}(?:these|the following(?: \w+)?\.?)",
    # Things I can't eat, Places we love
    r"(?:\w+ )?(?:\w+s|what|stuff|food|people|music) (?:that )?(?:i|we|you|the user)(?:['’]\w+)? "
    r"(?:\w+(?:['’]t)? ){0,2}(?:(?:dis)?like|love|hate|avoid|enjoy|eat|drink|use|want|stand|do"
    r"|allergic to)s?",
)
LIST_NAME = re.compile(rf"\W*(?:{'|'.join(LIST_NAMES)})[^\w.?]*", re.IGNORECASE)
# A statement that says by itself whether to do a thing.
DECIDED = re.compile(r"\W*(?:never|always|do not|don['’]t|avoid|instead)\b", re.IGNORECASE)
# Under these, even "Never test" is an example of what not to do.
FAULTY = re.compile(r"\b(?:bad|wrong|incorrect|invalid)\b", re.IGNORECASE)
# A sentence that forbids the list under it.
FORBIDS = re.compile(r"\b(?:forbidden|prohibited|banned|disallowed|not allowed|off.limits)\b", re.I)
# "Never push", but not "Never eats meat", "Always tired" or "Never been to Rome".
STANDING_ORDER = re.compile(
    r"(?:please )?(?:(?:always|never) (?!\w*(?:[^s]s|[^e]ed|[a-z]{2}ing)\b|been|an? |the |on |in )"
    r"|do not\b(?! (?:like|have|know|eat|drink))|don['’]t\b(?! (?:like|have|know|eat|drink))"
    r"|you (?:must|should|may not)\b|make sure\b)",
    re.IGNORECASE,
)
MODAL = re.compile(
    r"\b(?:must|should|shall|always|never|do not|don['’]t|required|forbidden|mandatory|only use"
    r"|prefer|avoid|not allowed|sempre|siempre|toujours|immer|nunca|jamais|niemals|devem?|deben?"
    r"|doit|doivent|muss|müssen|всегда|никогда)\b|必须|禁止|不要|ください|必ず|반드시|금지",
    re.IGNORECASE,
)
# These open an order wherever they stand. The others may also open a to-do or a fact.
ORDERS = _table("use avoid prefer keep respond reply answer ask ensure be explain follow address")
WORK_ORDERS = ORDERS | _table("""
    add apply assume break build bump call catch check choose cite clean commit configure
    confirm consider consolidate convert create declare define delete deploy describe do
    document edit enable extend extract favor favour fix focus format generate give group handle
    implement import include install leave let leverage limit lint load log look maintain make
    mark match mention merge minimise minimize mock move name note open optimize organize
    override pass pin place prefix preserve provide push put raise read rebase refactor refer
    regenerate register remember remove rename replace report require respect restart return
    reuse review run sanitize save search see select send separate set show skip sort specify
    split start stay stick stop store structure suggest tag tell test think throw treat try
    update utilize validate verify wait wrap write""")
# Any other verb shows by what follows it: "Shield the exit path".
OBJECT_OPENINGS = _table("a an the all any every each your")
NO_VERBS = _table("""
    about after all also although and as at because before both but by currently during for from
    here however if in inside is like not now of on once only or since so that then there to today
    under unlike until when where while with within without""")
FINITE = _table("is are was were has have lives runs uses takes goes")  # "Build output is in dist/"
CONDITION = re.compile(r"(?:when(?:ever)?|if|before|after|for|in|on|to|once)\b[^,]*, *", re.I)
RULES_HEADING = re.compile(
    r"\b(?:rules?|instructions?|guidelines?|conventions?|directives?|standards|best practices"
    r"|boundaries|cod(?:e|ing) style)\b|^\W*(?:always|never|do|dos|do not|don['’]?t['’]?s?)\W*$",
    re.IGNORECASE,
)
PREFERENCES_HEADING = re.compile(r"\bpreferences?\b", re.IGNORECASE)
PROCEDURE = re.compile(
    r"\b(?:steps?|workflow|process|procedure|order|sequence|how to)\b|^\W*(?:to|before|after) ",
    re.IGNORECASE,
)
# A heading of only these words sorts its memories, and adds nothing to any of them.
GENERAL = _table("""
    a about additional agents all an and are background basic basics best brief
    claude code coding context conventions core critical description details development directives
    do dos earlier essential everything fact facts few file follow following for general global
    guidance guide guidelines here hard history human i important index info information
    instruction instructions is key know knowledge learned lessons list long main md me mdc memories
    memory mind mine misc miscellaneous months more my note notes of other our overview personal
    points practices preference preferences principles profile project quick recent reference
    remember repo repository rule rules s saved section some standards stored style summary term
    the these things this tips to top user we what work you your""")
SPHERES = _table("work personal project")  # Except to a field: whose email is "Email: …"?
# These sort what is known of one person, so only a fragment such as "Chess" needs them.
TOPICS = _table("""
    career communication daily diet education family finance finances fitness food goals habits
    health hobbies home identity interests job life lifestyle location music pets relationships
    routine schedule skills sport sports tech technology tools travel""")
# In a title, these say what the document is, and not what its lines are about.
DOCUMENTS = _table("""
    about backup context export facts guide guidelines index instructions knowledge log md mdc
    memories memory notes overview profile rules summary tracker""")
HABIT = re.compile(
    r"(?:is|has|was|likes|loves|hates|dislikes|prefers|enjoys|wants|needs|uses|owns|lives|works"
    r"|speaks|plays|studies|drinks|eats|takes|drives|runs|goes|does|allergic) ",
    re.IGNORECASE,
)
PERSON = re.compile(r"(?:I|I['’]\w+|[Mm]y|(?:[Tt]he )?[Uu]ser(?:['’]s)?) ")
POINTS_DOWN = re.compile(r"\b(?:following|these|below|as follows)\b|\bdo this\W*$", re.IGNORECASE)


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text[:400].lower())


def is_ban(label: str) -> bool:
    return bool(BAN.search(label))


def names_a_list(text: str) -> bool:
    return len(text) <= 60 and bool(LIST_NAME.fullmatch(text))


def is_general(label: str) -> bool:
    unnumbered = re.sub(r"^\W*\d{1,2}[.)] ", "", label)
    return not is_ban(label) and "✅" not in label and GENERAL.issuperset(words_of(unnumbered))


def is_of_the_person(text: str) -> bool:
    return bool(HABIT.match(text) or PERSON.match(text))


def is_order(text: str, *, among_rules: bool = False) -> bool:
    """`among_rules` is for a file or a section of rules, where less is needed to tell."""
    text = " ".join(text[:400].partition("\n")[0].split())
    if among_rules and MODAL.search(text):
        return True
    opening = re.sub(r"^\W+", "", text)
    clauses = [opening, CONDITION.sub("", opening, count=1) if CONDITION.match(opening) else ""]
    if among_rules or re.match(r"(?:important|rule|note):", opening, re.IGNORECASE):
        clauses += re.split(r"[:.] ", opening)[1:]
    if among_rules and any(map(_has_object, clauses[:2])):
        return True
    return any(_opens_order(clause, WORK_ORDERS if among_rules else ORDERS) for clause in clauses)


def _has_object(clause: str) -> bool:
    verb, following, *_ = [*clause.lower().split(maxsplit=2), "", ""]
    is_plain = verb.isalpha() and not verb.endswith(("s", "ed", "ing")) and verb not in NO_VERBS
    return is_plain and following in OBJECT_OPENINGS


def _opens_order(clause: str, verbs: frozenset[str]) -> bool:
    words = clause.lower().removeprefix("please ").split()
    if len(words) < 2 or any(word.endswith(":") for word in words[:2]):
        return False
    return bool(STANDING_ORDER.match(clause)) or (
        words[0] in verbs and FINITE.isdisjoint(words[1:4])
    )


def kind_of(text: str, labels: tuple[str, ...], heading: str, *, in_rule_file: bool) -> str:
    """`labels` are the headings and lead-ins above it, the nearest last."""
    for label in reversed(labels):
        if PREFERENCES_HEADING.search(label):
            return "preference"
        is_banning = in_rule_file and is_ban(label.partition("(")[0]) and len(label) < 60
        if is_banning or RULES_HEADING.search(label):
            return "instruction"
    # The heading "Build system" orders nothing.
    parts = (text, *labels[-1:])
    orders = (is_order(part, among_rules=in_rule_file and part != heading) for part in parts)
    return "instruction" if any(orders) else "fact"
