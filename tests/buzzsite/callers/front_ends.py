"""Prompts in the shapes that chat front ends send, in words of our own."""

CHAT = "<chat_history>\nUSER: {said}\nASSISTANT: OK.\n</chat_history>"
RULES = "### Guidelines:\n- Always answer in the chat's language.\n- Never add any other text.\n"

JOBS = {
    "title": "### Task:\nName this chat in a few words.\n" + RULES + "### Chat History:\n" + CHAT,
    "tags": "### Task:\nList some broad themes.\n\n" + RULES + '{{"tags": []}}\n' + CHAT,
    "follow-ups": "### Task:\nWhat might the user ask next?\n" + RULES + CHAT,
    "queries": "### Task:\nDecide what to look up.\n" + RULES + CHAT + "\n",
    "image": "### Task:\nDescribe a picture to be drawn.\n" + RULES + CHAT,
    "autocomplete": "### Task:\nGo on typing.\n" + CHAT + "\n<text>I</text>\n#### Output:\n",
    "emoji": "Your task is to show the mood in one emoji.\n\nMessage: ```{said}```",
    "merge": 'You have been shown responses from several models to: "{said}"\n\nMerge them.',
    "bare title": "Generate a title for the chat above.\nNever use quotation marks.\n{said}",
    "transcript": "Give the conversation a short title.\n\nConversation:\nUser: {said}\nAI: OK.",
    "listed": "Read this conversation and give:\n1. Its language\n2. A title\n\nUser: {said}\nAI: ",
    "older title": "Create a short title for the following prompt. Reply in JSON.\n{said}",
}

_RETRIEVED = (
    "### Task:\nAnswer the user query from the context, citing each <source>.\n"
    + RULES
    + '<context>\n<source id="1">{page}</source>\n</context>\n'
)
RETRIEVALS = {
    "after": _RETRIEVED + "\n{asked}",
    "tagged": _RETRIEVED + "\n<user_query>\n{asked}\n</user_query>\n",
    "both": _RETRIEVED + "\n<user_query>\n{asked}\n</user_query>\n\n{asked}",
}
