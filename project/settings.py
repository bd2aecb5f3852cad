"""Django's settings. docs/reference/settings.md lists the ones that an operator can change."""

import sys
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.utils.translation import gettext_lazy as _

from project import environment as env

env.load()

PROJECT_DIR = Path(__file__).resolve().parent

DEMO = env.flag(env.DEMO_VARIABLE)
DEBUG = env.flag("THREADSHEET_DEBUG")
DATA_DIR = env.data_dir(demo=DEMO)
SECRET_KEY = env.text("SECRET_KEY") or env.stored_secret_key(DATA_DIR)

# The demo never touches the real API or the real installation's servers. The command that
# starts its stand-in fills in the address.
if DEMO:
    YOUTUBE_API_KEY = "demo"
    YOUTUBE_API_URL = "http://127.0.0.1:0"
    DATABASE_URL = REDIS_URL = STORAGE_BACKEND = EMAIL_URL = ""
else:
    YOUTUBE_API_KEY = env.api_key()
    YOUTUBE_API_URL = env.url(
        "YOUTUBE_API_URL", default="https://youtube.googleapis.com/youtube/v3"
    )
    DATABASE_URL = env.url("DATABASE_URL", ["mysql", "sqlite"])
    REDIS_URL = env.url("REDIS_URL", ["redis", "rediss", "unix"])
    STORAGE_BACKEND = env.text("STORAGE_BACKEND")
    EMAIL_URL = env.url("EMAIL_URL", list(env.MAIL_PORTS))

# Each run of the demo's `serve` makes its own. Without one, there is no set-up in the browser.
SETUP_CODE = ""

HTTPS_PROXY = env.text("HTTPS_PROXY") or env.text("https_proxy")
YOUTUBE_RETRY_WAITS: tuple[float, ...] = (0.5, 1, 2, 4)

DAILY_QUOTA = env.number("DAILY_QUOTA", 10_000)
DAILY_SEARCHES = env.number("DAILY_SEARCHES", 100)
WATCH_QUOTA_PERCENT = env.number("WATCH_QUOTA_PERCENT", 50, most=100)
QUEUE_CONCURRENCY = env.number("QUEUE_CONCURRENCY", 1)
QUEUE_SLICE_SECONDS: float = env.number("QUEUE_SLICE_SECONDS", 60)
QUEUE_LEASE_SECONDS: float = env.number("QUEUE_LEASE_SECONDS", 30)
REUSE_MINUTES = env.number("REUSE_MINUTES", 60, least=0)
API_REQUESTS_PER_MINUTE = env.number("API_REQUESTS_PER_MINUTE", 600)
RETENTION_DAYS = env.number("RETENTION_DAYS", 30, most=30)
# None leaves it to a superuser. The demo's comments are made up, so no terms cover them.
DERIVED_DATA: bool | None = env.flag("DERIVED_DATA") if env.text("DERIVED_DATA") else DEMO or None

EXPORT_FORMATS = {
    "xlsx": "downloads.formats.xlsx.write",
    "csv": "downloads.formats.csv.write",
    "jsonl": "downloads.formats.jsonl.write",
    "zip": "downloads.formats.package.write",
    "html": "downloads.formats.html.write",
    "graphml": "downloads.formats.graphml.write",
    **({"parquet": "downloads.formats.parquet.write"} if find_spec("pyarrow") else {}),
    **env.pairs("EXPORT_FORMATS"),
}

# Addresses

SITE_URL = env.origin("SITE_URL")
_site = urlsplit(SITE_URL)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [_site.hostname])]
CSRF_TRUSTED_ORIGINS = [SITE_URL] if SITE_URL else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _site.scheme == "https"
# Cookies ignore ports, and the demo shares its address with the real site that follows it.
SESSION_COOKIE_NAME = "demo_sessionid" if DEMO else "sessionid"
TRUSTED_PROXY = env.peer("TRUSTED_PROXY", "127.0.0.1" if SITE_URL else "")

# Mail

_mail = env.mail_server(EMAIL_URL) if EMAIL_URL else {}
globals().update(_mail)
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = env.sender("EMAIL_FROM", _mail.get("EMAIL_HOST_USER"), _site.hostname)

# Storage

DATABASES: dict[str, dict[str, Any]] = {
    "default": {
        "NAME": DATA_DIR / "threadsheet.sqlite3",
        "CONN_MAX_AGE": 600,
        "CONN_HEALTH_CHECKS": True,
        "OPTIONS": {},
        **(env.database(DATABASE_URL) if DATABASE_URL else {}),
    }
}
if DATABASE_URL.startswith("mysql"):
    DATABASES["default"]["OPTIONS"] |= {
        "charset": "utf8mb4",
        "connect_timeout": 5,
        "init_command": "SET sql_mode='STRICT_TRANS_TABLES', innodb_lock_wait_timeout=20",
    }
else:
    DATABASES["default"]["ENGINE"] = "project.database.sqlite"
    DATABASES["default"]["OPTIONS"] |= {
        # A deferred transaction that turns into a write fails at once under contention.
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": (
            "PRAGMA synchronous=NORMAL;"
            "PRAGMA secure_delete=ON;"  # Only some builds zero what is deleted by default.
            # Cuts a log that has grown back to 16 MB when it starts afresh.
            "PRAGMA journal_size_limit=16000000"
        ),
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
# MySQL cannot build django-q2's partial index on finished jobs, of which none are kept.
SILENCED_SYSTEM_CHECKS = ["models.W037"]

CACHES: dict[str, dict[str, Any]]
if REDIS_URL:
    CACHES = {
        "default": {
            "BACKEND": "django_redis.cache.RedisCache",
            "LOCATION": REDIS_URL,
            "KEY_PREFIX": "threadsheet",
            # A frozen Redis must cost a page a moment, not the request.
            "OPTIONS": {"SOCKET_CONNECT_TIMEOUT": 0.2, "SOCKET_TIMEOUT": 0.2},
        }
    }
else:
    CACHES = {
        "default": {
            "BACKEND": "django.core.cache.backends.db.DatabaseCache",
            "LOCATION": "cache",
            "OPTIONS": {"MAX_ENTRIES": 20_000},
        }
    }

MEDIA_ROOT = DATA_DIR / env.FILES_FOLDER
FILE_UPLOAD_PERMISSIONS = 0o600
STORAGES: dict[str, dict[str, Any]] = {
    "default": {
        "BACKEND": STORAGE_BACKEND or "django.core.files.storage.FileSystemStorage",
        "OPTIONS": env.pairs("STORAGE_OPTIONS") if STORAGE_BACKEND else {},
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

# Served from where they are installed, so there is no collectstatic step.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
# The API's docs page. As an installed app, ninja would load pydantic for every command.
STATICFILES_DIRS = [Path(str(getattr(find_spec("ninja"), "origin", ""))).with_name("static")]

# Jobs

Q_CLUSTER = {
    "name": "default",
    "label": _("Background jobs"),
    "orm": "default",
    "broker_class": "project.jobs.broker.Broker",
    # Slices fill at most the cap. The rest serve the poller, cache jobs and housekeeping.
    "workers": QUEUE_CONCURRENCY + 3,
    "queue_limit": 1,
    "poll": 0.1,
    "timeout": 30,
    "retry": 60,
    "save_limit": -1,
    "ack_failures": True,
    "catch_up": False,
    # Naming no real cache stops it from writing statistics twice a second.
    "cache": "none",
}
# Forking saves memory. Windows cannot fork, and macOS's libraries may crash after it.
WORKER_START_METHOD = "fork" if sys.platform == "linux" else "spawn"
POLLER = "downloads.jobs.poll"
# The function, and the minutes between its runs.
SCHEDULES = {
    "downloads.housekeeping.expiry.expire_tasks": 10,
    "downloads.housekeeping.cleanup.cleanup_files": 60,
    "downloads.queue.check_watches": 1,
    "downloads.notices.sending.send_notices": 1,
    "social.recount.recount_videos": 5,
    "social.recount.recount_people": 60,
}

# The site

INSTALLED_APPS = [
    "project",
    "downloads",
    "social",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_htmx",
    "django_q",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "downloads.views.health.middleware",  # Above everything that reads the session or the user.
    "project.web.browsers.middleware",
    "project.web.form_size.FormSize",  # Above everything that reads a form.
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    # Before the check of the form's token, which a browser that has lost its cookies would fail.
    "project.web.signed_out.SignInRequired",
    "django.middleware.csrf.CsrfViewMiddleware",
    "project.accounts.preferences.middleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
# The limit of a paste into the link box, and of an uploaded list.
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 2**20
ROOT_URLCONF = "project.urls"
WSGI_APPLICATION = "project.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # The wheel carries the templates inside the package.
        "DIRS": [(env.SOURCE_DIR if env.IN_CHECKOUT else PROJECT_DIR) / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "project.web.browsers.context",
            ]
        },
    }
]

ALLOW_SIGNUP = env.flag("ALLOW_SIGNUP")
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
    "downloads.access.OwnerBackend",
    "social.backends.ShareBackend",
]
API_ROUTERS = ["social.api.router"]  # Those of the apps that `downloads` may not import.
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
PASSWORD_RESET_TIMEOUT = 3600
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "login"

# Name and address together, so that one person cannot lock out an office, or a colleague.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = True
AXES_HANDLER = "axes.handlers.database.AxesDatabaseHandler"
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"
# The web server has already put the address that a trusted proxy reports there.
AXES_IPWARE_META_PRECEDENCE_ORDER = ("REMOTE_ADDR",)
AXES_VERBOSE = False

LANGUAGE_CODE = "en"
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
TIME_ZONE = "UTC"
USE_TZ = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "axes": {"level": "ERROR"},
        "django": {"handlers": [], "level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}
