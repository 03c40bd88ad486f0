"""Lets a list's search box find sealed text, among the owners whose text the viewer may read.

Even finding nothing tells something, so every other owner whose rows were read is told. The words
are posted, and the list's address holds them only sealed.
"""

from typing import Any

from django.contrib import messages
from django.contrib.admin.views.main import PAGE_VAR, SEARCH_VAR
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from memories.actions.activity import log
from memories.admin.viewing import RecordAdmin, actor_of
from memories.errors import Invalid
from memories.limits import check_name
from memories.models import Verb
from memories.recall.scanning import scan
from memories.sealing.search_words import PREFIX, open_words, seal_words
from memories.text.literal import Words

MOST_FOUND = 5_000


class TextSearchAdmin(RecordAdmin):
    change_list_template = "admin/text_search.html"
    # The foreign key to the row that holds the key to `texts`.
    keyed_by = ""

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if SEARCH_VAR in request.POST and self.has_view_or_change_permission(request):
            words, query = request.POST[SEARCH_VAR].strip(), request.GET.copy()
            check_name(words, field=SEARCH_VAR, blank=True)
            query[SEARCH_VAR] = words and seal_words(request, words)
            query.pop(PAGE_VAR, None)
            return HttpResponseRedirect(f"{request.path}?{query.urlencode()}")
        words = _opened(request, request.GET.get(SEARCH_VAR, ""))
        if request.GET.get(SEARCH_VAR, "").strip() and not words:
            # An action on "all that match" must not meet the whole list instead.
            raise Invalid("That search was made in another sign-in. Search again.")
        return super().changelist_view(request, {"words": words})

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        words = _opened(request, search_term)
        named, has_repeats = super().get_search_results(request, queryset, words)
        if not words:
            return named, has_repeats
        # Django builds a list more than once for one request.
        if not hasattr(request, "found_by_text"):
            request.found_by_text = self._find(request, queryset, Words.of(words))  # type: ignore[attr-defined]
        return named | queryset.filter(pk__in=request.found_by_text), has_repeats  # type: ignore[attr-defined]

    def _find(self, request: HttpRequest, rows: QuerySet[Any], words: Words) -> list[str]:
        actor = actor_of(request)
        if not request.user.has_perm("memories.access_others_text"):
            rows = rows.filter(**{self.owner_path: request.user})
        for owner_id in set(rows.order_by().values_list(self.owner_path, flat=True).distinct()):
            if owner_id not in (None, request.user.pk):
                log(actor, Verb.SEARCHED, owner_id=owner_id, code=self.opts.model_name or "")
        holder: Any = self.opts.get_field(self.keyed_by).related_model
        holders = holder.objects.filter(pk__in=rows.values(self.keyed_by))
        found = scan(rows, self.texts, words.are_in, keyed_by=self.keyed_by, holders=holders)
        if found.unreadable:
            note = f"Damaged rows could not be searched: {found.unreadable:,}."
            self.message_user(request, note, messages.WARNING)
        if len(found.ids) > MOST_FOUND:
            note = f"Only the latest {MOST_FOUND:,} with these words are listed. Add a word."
            self.message_user(request, note, messages.WARNING)
        return found.ids[:MOST_FOUND]


def _opened(request: HttpRequest, term: str) -> str:
    return open_words(request, term) if term.startswith(PREFIX) else term.strip()
