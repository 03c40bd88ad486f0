"""One turn of a conversation, as the chat page and the OpenAI-compatible endpoint both take it.

Post the user's message with `post_messages`, `begin_turn` on it, give the model `messages()`,
and `record` what comes back.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from memories.access import Actor
from memories.embedding.vectors import Query
from memories.models import Notebook
from sessions_app.actions.contexts import Context, build_context
from sessions_app.actions.drafts import Draft
from sessions_app.actions.messages import post_messages
from sessions_app.context.conversation import conversation
from sessions_app.context.material import Brought
from sessions_app.context.wire import WireMessage
from sessions_app.llm.completion import Completion
from sessions_app.llm.tokens import DEFAULT_BUDGET
from sessions_app.llm.tool_calls import ToolCall
from sessions_app.models import Message, Role, Session


@dataclass(frozen=True)
class Turn:
    actor: Actor
    notebook: Notebook
    session: Session
    message: Message
    context: Context

    def messages(self) -> list[WireMessage]:
        return conversation(self.context.prompt, self.context.reach, self.message)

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
    brought: Brought | None = None,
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
        replay=not (brought and brought.history),
        brought=brought,
        record=record,
    )
    return Turn(actor, notebook, session, message, context)


def draft_of(
    completion: Completion, calls: Sequence[ToolCall], *, began: datetime, after_tools: bool = False
) -> Draft:
    """Dated from when it began, so that what was forgotten meanwhile does not come back in it."""
    return Draft(
        Role.ASSISTANT,
        completion.text,
        tool_calls=[call.wire for call in calls],
        reasoning_content=completion.reasoning if calls or after_tools else "",
        created_at=began,
    )
