"""Forms that only parse. The action that they call checks the values and writes them."""

import json
from collections.abc import Callable
from typing import Any

from django import forms
from django.db.models import Model, QuerySet
from django.utils.crypto import salted_hmac

from memories.access import Actor
from memories.errors import Refusal, Stale
from memories.models import Channel, Notebook
from memories.text.json import parse_json

# Past this many, a menu is of no use and slow to build, so the field takes an id.
MOST_CHOICES = 500
UNCHANGED = "Nothing was changed."


class TextField(forms.CharField):
    """Keeps spacing, and does not take the line ends that a browser rewrites for an edit."""

    widget = forms.Textarea(attrs={"rows": 8, "class": "vLargeTextField"})

    def __init__(self, **options: Any) -> None:
        super().__init__(strip=False, **options)

    def to_python(self, value: Any) -> str:
        return (value or "").replace("\r\n", "\n").replace("\r", "\n")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.to_python(initial) != self.to_python(data)


class LinesField(forms.CharField):
    """A list of names, which may hold commas."""

    widget = forms.Textarea(attrs={"rows": 3})

    def __init__(self, *, help_text: str = "") -> None:
        super().__init__(required=False, help_text=f"{help_text} One on each line.".strip())

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return [line.strip() for line in (value or "").split("\n") if line.strip()]

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.to_python(self.prepare_value(initial)) != self.to_python(data)


class ObjectField(forms.CharField):
    """A JSON object, held to the API's limits. Django's own field takes NaN, and any depth."""

    widget = forms.Textarea(attrs={"rows": 2})

    def prepare_value(self, value: Any) -> Any:
        return json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else value

    def to_python(self, value: Any) -> Any:
        try:
            return parse_json((value or "").strip().encode() or b"{}")
        except Refusal as refusal:
            raise forms.ValidationError(refusal.message.replace("The body", "It")) from None

    def has_changed(self, initial: Any, data: Any) -> bool:
        try:
            # As text, since True equals 1.
            return self.prepare_value(initial or {}) != self.prepare_value(self.to_python(data))
        except forms.ValidationError:
            return True


class ActionForm(forms.ModelForm):
    """A subclass has `perform()` call an action, and return the record that results."""

    # Those that are built from the model's own. Sealed attributes are declared.
    model_fields: tuple[str, ...] = ()

    def __init__(self, *args: Any, actor: Actor, refusal: Refusal | None = None, **kwargs: Any):
        super().__init__(*args, **kwargs)
        self.actor, self.refusal = actor, refusal
        self.prepare()

    def prepare(self) -> None:
        """Fill in initial values and choices."""

    def perform(self) -> Model:
        raise NotImplementedError

    def outcome(self, row: Model) -> str:
        """What `perform()` did, where Django's own message would be untrue."""
        return "" if self.instance._state.adding or self.changes() else UNCHANGED

    def changes(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data if name != "version"}

    def offer(self, name: str, rows: QuerySet[Any], *, owner: str, label: Callable) -> None:
        """Let a field choose among those rows whose owner the actor may act for."""
        assert self.actor.owner
        if not self.actor.owner.has_perm("memories.access_others_text"):
            rows = rows.filter(**{owner: self.actor.owner.pk})
        field: Any = self.fields[name]
        if rows[MOST_CHOICES:].exists():
            field.widget, field.help_text = forms.TextInput({"size": 40}), "Paste its id."
        field.queryset, field.label_from_instance = rows, label

    def offer_notebooks(self) -> None:
        notebooks = Notebook.objects.select_related("agent__owner", "account__owner").order_by(
            "agent__owner__username", "agent__name", "account__user_id"
        )
        self.offer(
            "notebook",
            notebooks,
            owner="agent__owner",
            label=lambda notebook: f"{notebook.account}: {notebook.agent}",
        )

    def offer_channels(self) -> None:
        channels = Channel.objects.select_related("account__owner")
        self.offer(
            "channel",
            channels.order_by("account__owner__username", "account__user_id", "name"),
            owner="account__owner",
            label=lambda channel: f"{channel.account}: {channel}",
        )

    def retype(self, **values: Any) -> None:
        """Change what the form comes back with."""
        self.data = self.data.copy()  # type: ignore[attr-defined]
        for name, value in values.items():
            self.data[name] = value

    def _post_clean(self) -> None:
        # Django would copy the values onto the instance here, which an action takes as stored.
        if refusal := self.refusal:
            field = self.fields.get(refusal.field or "")
            visible = field is not None and not field.widget.is_hidden
            self.add_error(refusal.field if visible else None, self.explain(refusal))

    def explain(self, refusal: Refusal) -> str:
        return refusal.message


class VersionedForm(ActionForm):
    """Refuses, once, to overwrite what changed while the form was open."""

    version = forms.IntegerField(widget=forms.HiddenInput, min_value=0)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["version"] = self.current_version()
        if isinstance(self.refusal, Stale):
            self.retype(version=self.initial["version"])

    def current_version(self) -> int:
        return self.instance.version

    def explain(self, refusal: Refusal) -> str:
        if isinstance(refusal, Stale):
            return f"{refusal.message} Compare it in another tab. Saving again replaces it."
        return refusal.message


class FreshForm(forms.ModelForm):
    """For a record with no version: refuses a form that was drawn before somebody else's change.

    A form sends back every field, so it would silently undo that change.
    """

    drawn_from = forms.CharField(widget=forms.HiddenInput)

    def get_initial_for_field(self, field: forms.Field, field_name: str) -> Any:
        if field_name != "drawn_from":
            return super().get_initial_for_field(field, field_name)
        shown = [_comparable(self.initial.get(name)) for name in self.fields if name != field_name]
        return salted_hmac("buzzsite.admin.drawn_from", repr(shown), algorithm="sha256").hexdigest()

    def clean(self) -> dict[str, Any] | None:
        if self.cleaned_data.pop("drawn_from", None) != self["drawn_from"].initial:
            raise forms.ValidationError(
                "Not saved: this has changed since you opened it, and saving would undo that. "
                "Open it again, and make your change there."
            )
        return super().clean()


def _comparable(value: Any) -> Any:
    if isinstance(value, list):
        return sorted(str(getattr(item, "pk", item)) for item in value)
    return value
