"""The real settings, in a throwaway data folder that no developer's own variables reach."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("BUZZSITE_")]:
    del os.environ[name]
folder = tempfile.mkdtemp(prefix="buzzsite-tests-")
atexit.register(shutil.rmtree, folder, ignore_errors=True)
os.environ.update(
    BUZZSITE_DATA_DIR=folder,
    BUZZSITE_DATABASE_URL=os.environ.get("TEST_DATABASE_URL", ""),
    BUZZSITE_BROKER_URL=os.environ.get("TEST_BROKER_URL", ""),
)

from buzzsite.settings import *  # noqa: E402, F403
from buzzsite.settings import DATA_DIR, DATABASES  # noqa: E402

for name in ("DATA_DIR", "DATABASE_URL", "BROKER_URL"):
    del os.environ[f"BUZZSITE_{name}"]

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, not memory, so that threads contend for it as they do in production.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
    # One connection runs every query of the product, and would keep only 128 of them compiled.
    DATABASES["default"]["OPTIONS"]["cached_statements"] = 2000

MASTER_KEY = "the master key of the test suite"
LEARN_INTERVAL = 0  # Or each test's second message would wait for a batch.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Or every test client would start by listing all static files.
WHITENOISE_AUTOREFRESH = True
