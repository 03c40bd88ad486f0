import re
from pathlib import Path

import pytest
from django.core.management import call_command
from django.core.management.base import SystemCheckError

from buzzsite import checks


def found():
    return " ".join(f"{problem.id} {problem.msg} {problem.hint}" for problem in checks.problems())


@pytest.mark.parametrize(
    ("name", "value", "code"),
    [
        ("MEMORY_CAP", 0, "E001"),
        ("STALE_DAYS", -90, "E001"),
        ("MODEL_TIMEOUT", float("nan"), "E001"),
        ("BROKER_URL", "localhost:6379", "E002"),
        ("MODEL_BASE_URL", "127.0.0.1:11434/v1", "E003"),
        ("MODEL_BASE_URL", "http://me:hunter2@llm.example:port/v1", "E003"),
        ("MODEL_BASE_URL", "https://llm.example/v1/chat/completions", "E003"),
        ("PUBLIC_URL", "memory.example.com", "E004"),
        ("PUBLIC_URL", "https://example.com/memory", "E004"),
        ("PUBLIC_URL", "https://memory.example.com", "W001"),
        ("ALLOWED_HOSTS", ["memory.example.com:8443"], "W002"),
        ("ALLOWED_HOSTS", ["https://memory.example.com"], "W002"),
        ("ALLOWED_HOSTS", ["*.example.com"], "W002"),
    ],
)
def test_a_bad_setting_is_named(settings, name, value, code):
    setattr(settings, name, value)

    assert code in found() and f"BUZZSITE_{name}" in found()
    assert "hunter2" not in found()


def test_sound_settings_pass(settings, monkeypatch):
    settings.MODEL_BASE_URL = "http://[::1]:11434/v1/"
    settings.PUBLIC_URL = "http://memory.example.com:8080"
    settings.ALLOWED_HOSTS = ["*", ".example.com", "10.0.0.7", "[::1]"]
    for name in ("PORT", "SERVICE_HOST", "SERVICE_PORT", "PORT_8000_TCP", "TOKEN"):
        monkeypatch.setenv(f"BUZZSITE_{name}", "set by somebody else")

    assert found() == ""


@pytest.mark.parametrize(
    ("typed", "meant"), [("TIMEZONE", "TIME_ZONE"), ("DATABASE_URI", "DATABASE_URL")]
)
def test_a_misspelt_name_gets_a_suggestion(monkeypatch, typed, meant):
    monkeypatch.setenv(f"BUZZSITE_{typed}", "anything")

    assert f"Did you mean BUZZSITE_{meant}?" in found()


def test_djangos_check_command_runs_them(settings):
    settings.RATE_LIMIT = -1

    with pytest.raises(SystemCheckError, match="BUZZSITE_RATE_LIMIT cannot be -1"):
        call_command("check", tag=["settings"])


def test_the_known_names_are_those_that_are_read():
    source = Path(checks.__file__).with_name("settings.py").read_text()
    read = map("".join, re.findall(r'env\.\w+\("(\w+)"|"BUZZSITE_(\w+)"', source))

    assert {*read, "TOKEN", "URL", "RELAY_KEY", "RELAY_KEY_FILE"} == set(checks.NAMES)
