"""Imports what a reader found: all of it or none, and never at another memory's cost."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import ceil
from uuid import UUID

from django.conf import settings
from django.utils import timezone

from memories.access import Actor
from memories.actions.activity import log
from memories.actions.cap import QUEUE_FACTOR
from memories.actions.core import write_core
from memories.actions.documents import KEPT_VERSIONS
from memories.actions.importing.plan import Plan
from memories.actions.importing.rows import Prepared
from memories.actions.importing.write import carry_out
from memories.actions.notebooks import peek_notebook
from memories.errors import Conflict, Invalid
from memories.exchange.ownership import address
from memories.exchange.records import Bundle, Core, Entry
from memories.exchange.report import Report
from memories.exchange.screening import screen
from memories.models import Agent, CoreVersion, Notebook, Owner, State, Verb

Progress = Callable[[int, int], None]  # How many are written, and how many there are to write.


@dataclass(frozen=True)
class Choices:
    user_id: str = ""
    one_notebook: bool = False
    dry_run: bool = False
    raise_cap: bool = False
    learn: bool = False


class OverCap(Conflict):
    code = "over_cap"

    def __init__(self, excess: str, report: Report) -> None:
        super().__init__(
            f"Nothing was imported: it would pass {excess}. "
            "Import fewer, or have an admin raise the cap (--raise-cap)."
        )
        self.excess, self.report = excess, report


def may_raise_cap(actor: Actor) -> bool:
    """A cap is the operator's to change, and that of staff who may change owners."""
    if actor.owner is None or actor.agent is not None:
        return actor.agent is None
    return actor.owner.is_staff and actor.owner.has_perm("memories.change_owner")


def admit(*, actor: Actor, agent: Agent, bundle: Bundle, choices: Choices) -> Bundle:
    """Check what needs no lock, so that other writers do not wait for it."""
    peek_notebook(actor=actor, agent=agent, user_id=choices.user_id)
    if choices.raise_cap and not may_raise_cap(actor):
        raise Invalid("Only an admin who may change owners can raise the cap.", field="raise_cap")
    if choices.learn and not agent.enable_user_memories:
        raise Invalid("This agent learns nothing: enable_user_memories is off.", field="learn")
    return screen(address(bundle, user_id=choices.user_id, one_notebook=choices.one_notebook))


def prepare_memories(
    admitted: Bundle, notebooks: Mapping[str, Notebook], choices: Choices
) -> dict[str, Prepared]:
    """Hold no lock. The notebooks need not have been saved."""
    entries: dict[str, list[Entry]] = defaultdict(list)
    for entry in admitted.entries:
        entries[entry.user_id].append(entry)
    return {
        user_id: Prepared(notebook, entries[user_id], seal=not choices.dry_run)
        for user_id, notebook in notebooks.items()
    }


def import_memories(
    *,
    actor: Actor,
    agent: Agent,
    admitted: Bundle,
    notebooks: Mapping[str, Notebook],
    prepared: Mapping[str, Prepared],
    choices: Choices,
    report: Report,
    cited: Mapping[str, UUID],
    progress: Progress | None = None,
) -> None:
    """The accounts must be locked. A dry run still writes, which its caller must roll back.

    `cited` gives the messages that the entries' sources name.
    """
    plans = {u: _plan(actor, notebooks[u], prepared[u], admitted, report) for u in notebooks}
    for core in admitted.cores:
        _import_core(actor, plans[core.user_id].notebook, core, report)
    _fit_cap(actor, agent, list(plans.values()), choices, report)
    if choices.dry_run:
        return

    total = sum(len(plan.new) + len(plan.revisions) + len(plan.revivals) for plan in plans.values())
    done = 0

    def advance(count: int) -> None:
        nonlocal done
        done += count
        if progress:
            progress(done, total)

    for plan in plans.values():
        carry_out(plan, cited, advance)
        if plan.new:
            log(actor, Verb.IMPORTED, agent=agent, subject=plan.notebook.pk, count=len(plan.new))


def _plan(
    actor: Actor, notebook: Notebook, prepared: Prepared, bundle: Bundle, report: Report
) -> Plan:
    if prepared.notebook.pk != notebook.pk:  # Another was made meanwhile, with another key.
        prepared = Prepared(notebook, prepared.entries, seal=False)
    plan = Plan(actor, notebook, prepared, keeps_twins=bundle.format == "buzzsite")
    for entry in prepared.entries:
        try:
            report.count(plan.take(entry), entry)
        except Invalid as refusal:
            bundle.skip(entry.place, refusal)
    return plan


def _import_core(actor: Actor, notebook: Notebook, core: Core, report: Report) -> None:
    held = [version.text for version in notebook.core_versions.all()]
    if not held:
        for version in core.versions[-KEPT_VERSIONS:]:
            row = CoreVersion(notebook=notebook, version=version.version)
            row.text, row.created_at = version.text, version.created_at or timezone.now()
            row.save()
        log(actor, Verb.WROTE_CORE, agent=notebook.agent, subject=notebook.pk)
        report.cores += 1
    elif core.text.strip() and core.text not in held:
        write_core(actor=actor, notebook=notebook, text=core.text)
        report.notes.append("The source's core replaces the present one, which stays in history.")
        report.cores += 1
    elif core.text != held[0]:
        report.notes.append("Core is left as it is: the source's is empty or an earlier version.")


def _fit_cap(
    actor: Actor, agent: Agent, plans: list[Plan], choices: Choices, report: Report
) -> None:
    """The review queue counts too, as it drops guesses once it is full."""
    needed, overflows = 0, []
    for plan in plans:
        account = plan.notebook.account
        for state, factor in ((State.ACTIVE, 1), (State.PENDING, QUEUE_FACTOR)):
            if (growth := plan.growth[state]) <= 0:
                continue
            count, room = account.memories.filter(state=state).count(), account.owner.cap * factor
            if (over := count + growth - room) > 0:
                needed = max(needed, ceil((count + growth) / factor))
                whose = f" for user {account.user_id}" if account.user_id else ""
                overflows.append(f"the cap of {room:,} {state} memories{whose} by {over:,}")
    if not overflows:
        return
    if not choices.raise_cap:
        more = f", and {len(overflows) - 3:,} more" if len(overflows) > 3 else ""
        raise OverCap(", and ".join(overflows[:3]) + more, report)
    # With no room to spare, the very next save would evict one of these.
    report.cap_raised_to = needed + settings.MEMORY_CAP
    Owner.objects.filter(pk=agent.owner_id).update(memory_cap=report.cap_raised_to)
    log(actor, Verb.CONFIGURED_OWNER, agent=agent, code="cap_raised")
