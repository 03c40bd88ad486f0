"""One turn of a conversation, as the chat page and the OpenAI-compatible endpoint both take it.

Post the user's message with `post_messages`, `begin_turn` on it, give the model `messages()`,
and `record` what comes back.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from memories.access import Actor
from memories.embedding.vectors import Query
from memories.models import Notebook
from sessions_app.access import is_public
from sessions_app.actions.drafts import Draft
from sessions_app.actions.messages import post_messages
from sessions_app.actions.traces import Context, build_context
from sessions_app.chat.wire import WireMessage, alternating, to_wire
from sessions_app.context.assemble import Prompt
from sessions_app.context.material import Line
from sessions_app.llm.tokens import DEFAULT_BUDGET
from sessions_app.models import Message, Role, Session


@dataclass(frozen=True)
class Turn:
    actor: Actor
    notebook: Notebook
    session: Session
    message: Message
    context: Context

    def messages(self) -> list[WireMessage]:
        return conversation(self.context.prompt, self.message, self.notebook)

    def record(self, drafts: Sequence[Draft]) -> list[Message]:
        """Store the assistant's and the tools' messages. The reply links to the turn's trace."""
        # If the turn has since been withheld, as by the forget tool, its answer must be too.
        self.message.withheld = Message.objects.filter(pk=self.message.pk, withheld=True).exists()
        return post_messages(
            actor=self.actor,
            notebook=self.notebook,
            session=self.session,
            drafts=drafts,
            reply_to=self.message,
        ).messages


def begin_turn(
    *,
    actor: Actor,
    notebook: Notebook,
    session: Session,
    message: Message,
    budget_tokens: int = DEFAULT_BUDGET,
    replay: bool = True,
    resent: Collection[str] = (),
    record: bool = True,
    embedded: Query | None = None,
) -> Turn:
    """`embedded` is what was sent. It is of no use if the stored turn differs, as when blanked."""
    context = build_context(
        actor=actor,
        notebook=notebook,
        session=session,
        turn=message,
        query=embedded if embedded and embedded.text == message.content else None,
        budget_tokens=budget_tokens,
        replay=replay,
        resent=resent,
        record=record,
    )
    return Turn(actor, notebook, session, message, context)


def conversation(prompt: Prompt, turn: Message, notebook: Notebook) -> list[WireMessage]:
    """The system text, the earlier runs, and the turn itself, whole whatever the budget."""
    ids = [line.id for line in prompt.history]
    earlier = prompt.history[: ids.index(turn.pk)] if turn.pk in ids else prompt.history
    asked = Line(turn.pk, Role.USER.value, turn.content, turn.speaker)
    public = is_public(notebook, turn.channel)
    return [
        {"role": "system", "content": prompt.system},
        *alternating(to_wire(earlier, name_speakers=public)),
        *to_wire([asked], name_speakers=public),
    ]
