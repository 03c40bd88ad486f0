"""Classes of English words. The classifier learns a weight for a class, so a word that is in no
training example still counts."""

from .words import stem, stems, table

LIKING = stems("like love enjoy adore prefer want favor favour appreciate fancy")
DISLIKING = stems("hate dislike detest loathe despise avoid refuse")
TASTE = (
    LIKING
    | DISLIKING
    | stems("""preference favorite fan aversion averse interested passionate passion keen fond
        rather uninterested opposed prioritize prioritise insist value distaste drawn stand
        disdain obsessed tolerate appealing unappealing enthusiast lover""")
)
# What an agent is told to do.
ORDERS = table("""add address answer ask assume attach avoid be book build call cc change check
    cite close compare confirm convert copy create debug default delete deploy do draft email
    end explain export fetch file find fix follow format generate get give go help ignore include
    install keep label leave let link list look make mention merge message move notify open ping
    plan post prefer print pull push put read recommend refactor refer remind remove rename reply
    report respond restart return review rewrite round run save say schedule search send set share
    show sign skip sort speak spell start stick stop suggest summarise summarize tag take talk
    tell test touch translate treat try turn update upload use wait warn write commit
    calculate forget recalculate rerun redo resend retry""")
_ABIDING = """live work drive own speak use prefer like love hate play eat drink run start end open
    close manage lead report need cost want wear get take pay avoid dislike enjoy refuse handle
    cook keep know think host meet call say make give help look seem come bring sell buy
    charge deliver sign cover earn"""
# Enough finite verbs to tell a clause from a noun phrase.
VERBS = table("""am is are was were has have had do does did can will would should must go goes went
    got left sold quit bought took made gave lost moved died came found broke tore teach teaches""")
VERBS |= {verb + ending for verb in _ABIDING.split() for ending in ("", "s")}
WEEKDAYS = table("monday tuesday wednesday thursday friday saturday sunday")
MONTHS = table("""january february march april may june july august september october november
    december""")
RELATIVES = stems("""wife husband partner spouse son daughter kid child children mother mom mum
    father dad parent sister brother girlfriend boyfriend fiance fiancee grandmother grandfather
    aunt uncle cousin niece nephew twin friend colleague teammate roommate dog cat puppy pet
    stepson stepdaughter grandson granddaughter grandchild grandchildren grandma grandpa grandad
    gran nan sibling baby toddler flatmate coworker neighbour neighbor rabbit horse""")
# Nouns that name a property with one value at a time.
PROPERTIES = stems("""name nickname email address url uri host hostname domain endpoint link number
    phone timezone birthday age title role job manager boss lead owner client branch repo version
    port region language editor ide shell os database framework stack budget limit deadline window
    time day date color size currency desk laptop id key prefix handle username pronoun office
    location favorite default main primary preferred current employer city provider format
    theme postcode zip car bank word""")
# Posts that one person holds at a time.
ROLES = stems("""ceo cto cfo coo cio president chair chairman director head lead chief manager boss
    supervisor treasurer secretary owner principal captain landlord landlady accountant lawyer
    solicitor doctor gp dentist vet therapist coach mentor tutor adviser advisor assistant""")
OCCUPATIONS = stems("""nurse midwife doctor surgeon dentist pharmacist paramedic therapist teacher
    lecturer professor student researcher scientist engineer developer programmer designer
    architect analyst consultant manager director accountant lawyer solicitor librarian journalist
    translator chef baker waiter barista cashier driver pilot plumber electrician carpenter
    mechanic farmer recruiter tester intern apprentice freelancer contractor officer""")
NATIONALITIES = table("""american australian austrian belgian brazilian british canadian chinese
    czech danish dutch egyptian english finnish french german greek hungarian indian irish israeli
    italian japanese kenyan korean mexican nigerian norwegian polish portuguese romanian russian
    scottish spanish swedish swiss turkish ukrainian vietnamese welsh jewish muslim catholic""")
_QUALITIES = table("""bad better best worse worst kind mean rude smart dumb strict tough hard easy
    fair new old young tall long short big small huge tiny fast tight high low cheap lazy angry mad
    ill calm quiet loud remote online offline out off up gone right open free clear safe messy
    bold italic uppercase lowercase super pretty too way kinda ooo afk wfh tbd tbc here there abroad
    home always frozen crap rubbish""")
_QUALITY_ENDINGS = ("ing", "ed", "ful", "less", "ous", "ive", "able", "ible", "ly", "ic", "ier")
# Kinds of tool that people use one of at a time.
TOOLS = {
    "editor": stems("vim neovim emacs helix vscode zed sublime intellij pycharm"),
    "shell": stems("bash zsh fish nushell powershell"),
    "browser": stems("chrome firefox safari brave edge"),
    "os": stems("windows macos linux ubuntu fedora debian"),
    "tracker": stems("jira linear trello asana clickup"),
    "ci": stems("jenkins circleci buildkite travis teamcity"),
}

# What a team keeps facts about.
WORKPLACE = stems("""standup retro sprint meeting sync review release deploy deployment launch
    freeze ceo cto founder director qa charge responsible approve
    staging production prod environment repo branch commit merge request ticket service api app
    backend frontend database server cluster pipeline ci test build backup log alert incident
    on-call rotation docs documentation wiki runbook dashboard team company client customer
    account vendor supplier project product office invoice payroll expense budget contract report
    policy deadline manager lead owner contact approval channel billing payment support hire
    design marketing sales finance legal security infrastructure platform warehouse fiscal
    codebase monorepo board demo planning all-hands timesheet newsletter sla engineer flag
    secret key config migration hotfix domain website site shop store shift class lesson""")

CLASSES = {
    # People say "I love this" of anything, and keep these for what they hold to.
    "conviction": stems("""dislike detest loathe despise avoid refuse aversion averse disdain
        distaste opposed prioritize prioritise insist preference passionate uninterested"""),
    "wish": stems("want appreciate"),
    "taste": TASTE,
    "relative": RELATIVES,
    "role": ROLES | OCCUPATIONS,
    "property": PROPERTIES,
    "weekday": frozenset(WEEKDAYS),
    "month": MONTHS | stems(" ".join(MONTHS)),
    "habit": table("""always never usually normally typically generally every each daily weekly
        monthly yearly only exclusively strictly rarely seldom often regularly tend mostly
        weekdays weekends annually quarterly consistently primarily"""),
    "health": stems("""allergic allergy intolerant intolerance vegan vegetarian pescatarian
        diabetic diabetes celiac coeliac asthma adhd dyslexia dyslexic colorblind deaf blind
        wheelchair kosher halal diet dietary chronic phobia gluten gluten-free lactose arthritis
        sensitive sensitivity condition disability migraine fear afraid autistic
        autism epilepsy epileptic eczema insomnia insulin medication diagnosed pregnant sober
        teetotal disabled colourblind"""),
    "abiding": stems("""live work own speak study teach use drive play follow eat drink manage
        maintain host store belong based born grew married graduated called named learn wear
        handle lead run approve oversee require rent earn coach grow sell employ
        practise practice collect volunteer commute specialize"""),
    "mood": stems("""tired hungry sleepy bored busy late sick stuck confused lost sorry glad happy
        sad excited curious sure ready done back away exhausted annoyed worried stressed fine
        good great awesome nice cool perfect weird strange funny crazy amazing terrible"""),
    "warmth": stems("""fun lovely wonderful beautiful gorgeous incredible special inspiring proud
        grateful lucky joy supportive encouraging rewarding refreshing relaxing tough blast hug
        together journey positive unforgettable thrilled worth courage heart life"""),
    "trouble": stems("""broken broke down failing failed fail error crash bug slow flaky issue
        problem wrong missing stuck hang timeout exception blocked red green empty full dead"""),
    "musing": stems("""think guess wonder hope suppose mean see agree understand know believe
        feel seem look sound forgot remember notice try need"""),
    "workplace": WORKPLACE,
    "pointing": table("this that these those it here there chat chats conversation"),
    "code": stems("""function component script class variable array list table column loop query
        method module dataframe string object form button page file line output input total"""),
    "comparing": table("first second third last latter former other one version option above"),
    "moment": table("today tonight yesterday tomorrow earlier later currently"),
    "modal": table("will would could should might may must gonna going"),
    "past": table("was were had did went got saw took came made said ate ran sent left found"),
}
_STATES = (CLASSES["mood"] | CLASSES["trouble"]) - {"red", "green"}


def describes(word: str) -> bool:
    """Whether a word in lower case says how something is, and not which one it is."""
    if word in _QUALITIES or (len(word) > 5 and word.endswith(_QUALITY_ENDINGS)):
        return True
    return stem(word) in _STATES
