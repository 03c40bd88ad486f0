"""Where the master key's file is, and whether a copy of the data would take it along.

The risk is a key that its owner cannot find, or does not know to keep. So a key is used where it
lies, nothing here moves one, and a data folder that somebody chose (often a container's only
lasting volume) keeps its key inside.
"""

import os
from pathlib import Path
from shlex import quote

from django.conf import settings
from platformdirs import user_config_path, user_data_path

NAME = "master.key"


def default_key_file(data_dir: Path, *, chosen: bool) -> Path:
    """Settings call this, so it must not read them."""
    beside, apart = data_dir / NAME, _key_apart()
    if os.path.lexists(beside):
        return beside
    # Naming the usual folder outright must not lose the key that it was started with.
    return apart if not chosen or (_is_usual(data_dir) and os.path.lexists(apart)) else beside


def key_beside_data() -> tuple[str, str] | None:
    """What is wrong and how to mend it, if a key file lies in the database's folder."""
    database = settings.DATABASES["default"]
    if "sqlite" not in database["ENGINE"]:
        return None
    folder, used = Path(database["NAME"]).resolve().parent, settings.MASTER_KEY_FILE.resolve()
    is_inside = used.parent == folder or (
        folder == settings.DATA_DIR and used.is_relative_to(folder)
    )
    if is_inside and not settings.MASTER_KEY:
        wrong = f"The master key lies beside the data, so any copy of {folder} can be read."
        return wrong, f"Stop Buzzsite and {_how_to_move(used)}"
    if (spare := folder / NAME).is_file() and not spare.is_symlink():
        wrong = f"{spare} is not in use, but lies beside the data and may open it or its backups."
        return wrong, "Move it to where you keep copies of keys."
    return None


def _how_to_move(key: Path) -> str:
    apart = _key_apart()
    if not _is_usual(settings.DATA_DIR) or os.path.lexists(apart) or key.name != NAME:
        return (
            f"move {key} to a lasting place outside that folder. "
            "Then set BUZZSITE_MASTER_KEY_FILE to its new path."
        )
    then = " Then unset BUZZSITE_MASTER_KEY_FILE." * ("BUZZSITE_MASTER_KEY_FILE" in os.environ)
    folder = quote(str(apart.parent))
    return f"run `mkdir -p -m 700 {folder} && mv -n {quote(str(key))} {folder}`.{then}"


def _key_apart() -> Path:
    folder = user_config_path("buzzsite")
    if folder == user_data_path("buzzsite"):  # As on macOS and Windows.
        folder = Path.home() / ".config" / "buzzsite"
    return folder / NAME


def _is_usual(data_dir: Path) -> bool:
    return data_dir == user_data_path("buzzsite").resolve()
