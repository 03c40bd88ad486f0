"""The addresses of the Agents and Chat pages."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
