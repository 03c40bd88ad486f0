"""How an agent's tool is declared. Its signature is its schema, and its docstring describes it."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Annotated, Any, TypeVar
from uuid import UUID

from django.db.models import Model, QuerySet
from django.utils import timezone
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, create_model
from pydantic.json_schema import SkipJsonSchema

from memories.access import Actor, Reach
from memories.errors import Conflict, Invalid, NotFound
from memories.limits import FIRST_YEAR, LAST_YEAR
from memories.models import Agent, LearnScope, Memory, Notebook, Scope
from sessions_app.models import Message, Session

M = TypeVar("M", bound=Model)

# One short id in forty is all digits, and a model may send that as a number.
ARGUMENTS = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


def _not_empty(text: str) -> str:
    """The action's own refusal offers allow_empty, which no model is given."""
    if not text.strip():
        raise Invalid("Text must not be empty.", field="text")
    return text


WholeText = Annotated[
    str, Field(description="All of it, as it should now be."), AfterValidator(_not_empty)
]


def _in_range(day: date) -> date:
    if not FIRST_YEAR < day.year < LAST_YEAR:
        raise ValueError(f"the year must be between {FIRST_YEAR} and {LAST_YEAR}")
    return day


Day = Annotated[date, AfterValidator(_in_range)]
# Some model servers refuse a schema that allows null.
Absent = SkipJsonSchema[None]


def left_out(description: str) -> Any:
    """Describes an argument whose default is None."""
    return Field(description=description, json_schema_extra=_drop_default)


def _drop_default(schema: dict[str, Any]) -> None:
    schema.pop("default", None)


def end_of(day: date) -> datetime:
    return datetime.combine(day + timedelta(days=1), time(), timezone.get_current_timezone())


@dataclass(frozen=True)
class Binding:
    """Where a tool runs and what it may reach. The application sets it, and no model can."""

    actor: Actor
    reach: Reach
    session: Session | None = None
    turn: Message | None = None
    # Of a save for which the model chooses none. Without it, the agent's `learn_scope` decides.
    scope: Scope | None = None

    @property
    def notebook(self) -> Notebook:
        return self.reach.notebook

    @property
    def agent(self) -> Agent:
        return self.reach.notebook.agent

    @property
    def here(self) -> Session:
        if self.session is None:
            raise NotFound("session")
        return self.session

    @property
    def saves_to_channel(self) -> bool:
        if self.scope:
            return self.scope == Scope.CHANNEL
        return self.reach.channel is not None and self.agent.learn_scope == LearnScope.CHANNEL

    def check_on_record(self) -> None:
        if self.turn and self.turn.off_record:
            raise Conflict("The person asked that this turn not be kept, so nothing is saved.")


@dataclass(frozen=True)
class Result:
    text: str
    # Those that the text quotes.
    memories: Sequence[Memory] = ()
    failed: bool = False


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[BaseModel]
    function: Callable[..., Result]
    offered: Callable[[Binding], object]
    read_only: bool
    destructive: bool

    @property
    def schema(self) -> dict[str, Any]:
        return self.arguments.model_json_schema()

    def read(self, arguments: Any) -> dict[str, Any]:
        """Raises ValidationError. Many models send null for an argument that they leave out."""
        if isinstance(arguments, dict):
            arguments = {name: value for name, value in arguments.items() if value is not None}
        given = self.arguments.model_validate(arguments)
        return {name: getattr(given, name) for name in given.model_fields_set}


def tool(
    *,
    offered: Callable[[Binding], object] = lambda binding: True,
    read_only: bool = False,
    destructive: bool = False,
) -> Callable[[Callable[..., Result]], Tool]:
    def declare(function: Callable[..., Result]) -> Tool:
        _binding, *parameters = inspect.signature(function).parameters.values()
        fields: dict[str, Any] = {
            p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters
        }
        name = function.__name__
        arguments = create_model(name, __config__=ARGUMENTS, **fields)
        description = " ".join((function.__doc__ or "").split())
        return Tool(name, description, arguments, function, offered, read_only, destructive)

    return declare


def handle(row: Any) -> str:
    """Models copy a short id more surely than a long one."""
    return row.pk.hex[:8]


def by_handle(rows: QuerySet[M], given: str, *, what: str) -> M:
    """The one row whose id is this, or starts with it."""
    digits = given.strip().replace("-", "")
    try:
        span = UUID(digits.ljust(32, "0")), UUID(digits.ljust(32, "f"))
    except ValueError:
        raise NotFound(what) from None
    found = list(rows.filter(pk__range=span)[:2]) if len(digits) >= 8 else []
    if len(found) != 1:
        raise NotFound(what)
    return found[0]
