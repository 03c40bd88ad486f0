"""An agent's files. Their addresses hold ids, since a path is users' text."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from buzzsite.pages.agents.agents import about, chosen_notebook, own_agent
from buzzsite.pages.forms import ConfirmForm, VersionedForm
from buzzsite.pages.page import ExactText, PageRequest, page, paged, refusals_on
from memories.access import find
from memories.errors import Conflict, Stale
from memories.models import Notebook
from sessions_app.actions.workspace import PATH_CHARS, delete_file, list_files, write_file

PER_PAGE = 100


class NewFileForm(forms.Form):
    path = forms.CharField(max_length=PATH_CHARS, help_text="Such as notes/launch.md.")
    text = ExactText(rows=14)


class FileForm(VersionedForm):
    text = ExactText(rows=14)


@page
def workspace(request: PageRequest, pk: UUID) -> HttpResponse:
    notebook = chosen_notebook(request, own_agent(request, pk))
    files = paged(request, list_files(notebook), PER_PAGE)
    return render(request, "agents/workspace.html", about(notebook) | {"page": files})


@page
def new_file(request: PageRequest, pk: UUID) -> HttpResponse:
    notebook = chosen_notebook(request, own_agent(request, pk))
    form = NewFileForm(request.posted)
    if form.is_valid():
        with refusals_on(form):
            try:
                write_file(actor=request.actor, notebook=notebook, version=0, **form.cleaned_data)
            except Stale:
                raise Conflict("A file has this path already.", field="path") from None
            return _done(request, notebook, "Saved.")
    return render(request, "agents/file.html", about(notebook) | {"form": form})


@page
def edit_file(request: PageRequest, pk: UUID, file_pk: UUID) -> HttpResponse:
    notebook = chosen_notebook(request, own_agent(request, pk))
    file = find(notebook.files.all(), file_pk, what="file")
    initial = {"text": file.text, "version": file.version}
    form = FileForm(request.posted, initial=initial)
    if form.is_valid():
        with refusals_on(form):
            write_file(actor=request.actor, notebook=notebook, path=file.path, **form.cleaned_data)
            return _done(request, notebook, "Saved.")
    form.catch_up(file.version)
    return render(request, "agents/file.html", about(notebook) | {"form": form, "current": file})


@page
def remove_file(request: PageRequest, pk: UUID, file_pk: UUID) -> HttpResponse:
    notebook = chosen_notebook(request, own_agent(request, pk))
    file = find(notebook.files.all(), file_pk, what="file")
    if request.method == "POST":
        delete_file(actor=request.actor, notebook=notebook, path=file.path)
        return _done(request, notebook, "Deleted.")
    context = about(notebook) | {"form": ConfirmForm(), "file": file}
    return render(request, "agents/delete_file.html", context)


def _done(request: PageRequest, notebook: Notebook, note: str) -> HttpResponse:
    messages.success(request, note)
    return redirect(reverse("agent-workspace", args=[notebook.agent_id]) + about(notebook)["whose"])
