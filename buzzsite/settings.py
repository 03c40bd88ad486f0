"""Every setting, read from the environment. docs/configuration.md lists them."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from csp.constants import NONE, SELF
from platformdirs import user_data_path

from buzzsite.key_location import default_key_file
from memories import limits
from memories.sealing.keyfile import read_or_create_secret

env = environ.Env()
env.prefix = "BUZZSITE_"

DATA_DIR = Path(env.str("DATA_DIR", "") or user_data_path("buzzsite")).expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

# Read without django-environ, which takes a value that starts with "$" for a variable's name.
MASTER_KEY = os.environ.get("BUZZSITE_MASTER_KEY", "")
MODEL_API_KEY = os.environ.get("BUZZSITE_MODEL_API_KEY", "")
METRICS_TOKEN = os.environ.get("BUZZSITE_METRICS_TOKEN", "")
SECRET_KEY = os.environ.get("BUZZSITE_SECRET_KEY") or read_or_create_secret(DATA_DIR / "secret.key")

MASTER_KEY_FILE = Path(
    env.str("MASTER_KEY_FILE", "")
    or default_key_file(DATA_DIR, chosen=bool(env.str("DATA_DIR", "")))
).expanduser()
MEMORY_CAP = env.int("MEMORY_CAP", 200)
STALE_DAYS = env.int("STALE_DAYS", 90)
TRACE_DAYS = env.int("TRACE_DAYS", 30)
RATE_LIMIT = env.int("RATE_LIMIT", 6000)
INDEX_CACHE_MB = env.int("INDEX_CACHE_MB", 256)
EMBEDDING_MODEL = env.str("EMBEDDING_MODEL", "") or "Xenova/all-MiniLM-L6-v2"
MODEL_BASE_URL = env.str("MODEL_BASE_URL", "")
MODEL = env.str("MODEL", "")
MODEL_TIMEOUT = env.float("MODEL_TIMEOUT", 60)
LEARN_WITH_MODEL = env.bool("LEARN_WITH_MODEL", True)
# With beat's sweep and the model's own time, a fact is still learned within a minute.
LEARN_INTERVAL = env.int("LEARN_INTERVAL", 40)
BROKER_URL = env.str("BROKER_URL", "")
DATABASE_POOL_SIZE = env.int("DATABASE_POOL_SIZE", 16)

DEBUG = env.bool("DEBUG", False)
ALLOWED_HOSTS = [host.strip() for host in env.list("ALLOWED_HOSTS", default=[])]
ALLOWED_HOSTS += ["localhost", "127.0.0.1", "[::1]"]

PUBLIC_URL = env.str("PUBLIC_URL", "").strip().lower().rstrip("/")
if public_name := urlsplit(PUBLIC_URL).hostname:
    ALLOWED_HOSTS.append(f"[{public_name}]" if ":" in public_name else public_name)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]

BEHIND_TLS_PROXY = env.bool("BEHIND_TLS_PROXY", False)
if BEHIND_TLS_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "buzzsite",
    "sessions_app",
    "memories",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]

MIDDLEWARE = [
    "buzzsite.operations.metrics.latency.middleware",
    "django.middleware.security.SecurityMiddleware",
    "buzzsite.serving.hosts.HostMiddleware",
    "buzzsite.api.protocol.middleware.skip_page_middleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "buzzsite.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = env.str("TIME_ZONE", "UTC")
USE_I18N = False

database: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "db.sqlite3"}
if url := env.str("DATABASE_URL", ""):
    database = env.db_url_config(url)
if "sqlite" in database["ENGINE"]:
    database["CONN_MAX_AGE"] = None
    database["OPTIONS"] = {
        # A deferred transaction fails at once, instead of waiting, when it meets another writer.
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": (
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON"
        ),
    }
else:
    database["CONN_HEALTH_CHECKS"] = True
    # A cursor would outlive its transaction, after which PgBouncer lends the connection to others.
    database["DISABLE_SERVER_SIDE_CURSORS"] = True
    database.setdefault("OPTIONS", {})["pool"] = {
        "min_size": 1,
        "timeout": 10,
        "max_size": DATABASE_POOL_SIZE,
    }
DATABASES = {"default": database}

# A checkout keeps its templates at the root, and the wheel keeps them inside the package.
package = Path(__file__).resolve().parent
TEMPLATES_DIR = package / "templates"
if not TEMPLATES_DIR.is_dir():
    TEMPLATES_DIR = package.parent / "templates"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [TEMPLATES_DIR],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [TEMPLATES_DIR / "static"]
WHITENOISE_USE_FINDERS = True

# Django's other upload handler spills to a temporary file, which would hold plaintext.
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.MemoryFileUploadHandler"]
FILE_UPLOAD_MAX_MEMORY_SIZE = DATA_UPLOAD_MAX_MEMORY_SIZE = limits.IMPORT_BYTES

AUTH_USER_MODEL = "memories.Owner"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "/accounts/login/"
LOGIN_REDIRECT_URL = "/knowledge/"

AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = 0.25  # hours
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_RESET_ON_SUCCESS = True
AXES_VERBOSE = False
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "object-src": [NONE],
    }
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["buzzsite.callers.authentication.BearerAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["buzzsite.api.protocol.parsing.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["buzzsite.api.protocol.rendering.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "buzzsite.api.protocol.schema.ApiSchema",
    "EXCEPTION_HANDLER": "buzzsite.api.protocol.failures.handle",
    "URL_FORMAT_OVERRIDE": None,
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Buzzsite",
    "DESCRIPTION": "Private, encrypted memory for AI agents.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "COMPONENT_SPLIT_REQUEST": True,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "ENUM_NAME_OVERRIDES": {
        "MemoryKind": "memories.models.Kind.choices",
        "ChannelKind": "memories.models.ChannelKind.choices",
    },
}

# The work to do lives in database rows, so a lost task costs only the wait for the next sweep.
CELERY_BEAT_SCHEDULE = {
    name: {"task": name, "schedule": seconds, "options": {"expires": seconds}}
    for name, seconds in {
        "sessions_app.tasks.sweep": 5,
        "memories.tasks.embed_memories": 10,
        "memories.tasks.purge_erased": 10,
        "memories.tasks.fetch_embedding_model": 60,
        "memories.tasks.archive_expired": 60,
        "memories.tasks.housekeep": 3600,
        "sessions_app.tasks.expire_traces": 3600,
    }.items()
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "content_free": {
            "()": "buzzsite.logs.ContentFreeFormatter",
            "fmt": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "content_free"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        # At WARNING it logs each 4xx with its path, and a path can name a user's file.
        "django.request": {"level": "ERROR"},
        **{name: {"level": "INFO"} for name in ("buzzsite", "memories", "sessions_app")},
    },
}
