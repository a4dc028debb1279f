"""Django's settings. `docs/deployment.md` lists the environment variables."""

import os
import secrets
from datetime import timedelta
from pathlib import Path

import django_stubs_ext
from django.utils.csp import CSP

from bayeside.environment import database, home_folder, public_address

django_stubs_ext.monkeypatch()
# Before NumPy loads. Our matrices are small, and idle threads that spin would triple the cost of a consultation.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

PACKAGE = Path(__file__).resolve().parent
HOME = home_folder()

DEBUG = False
# Unless one is given, `wsgi.py` replaces it with the one in the database, which all processes share.
SECRET_KEY = os.environ.get("BAYESIDE_SECRET_KEY") or secrets.token_urlsafe(50)
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if PUBLIC_ADDRESS := public_address():
    ALLOWED_HOSTS = [str(PUBLIC_ADDRESS.hostname)]
    CSRF_TRUSTED_ORIGINS = [PUBLIC_ADDRESS.geturl()]
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

SECURE_CSP: dict[str, list[str]] = {
    "default-src": [CSP.SELF],
    "script-src": [CSP.SELF, CSP.UNSAFE_EVAL],  # for the admin's Alpine; the consult page goes without
    "style-src": [CSP.SELF, CSP.UNSAFE_INLINE],  # bars and heat maps carry their sizes and colours
    "img-src": [CSP.SELF, "data:"],
    "form-action": [CSP.SELF],
    **{name: [CSP.NONE] for name in ("object-src", "base-uri", "frame-ancestors")},
}

INSTALLED_APPS = [
    "kb",
    "consult",
    "axes",
    "ninja",  # so that the API's documentation is served from here
    "unfold.apps.BasicAppConfig",
    "kb.apps.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "kb.middleware.RefuseNul",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "bayeside.urls"
# A wheel carries the templates inside the package.
TEMPLATE_FOLDER = PACKAGE / "templates" if (PACKAGE / "templates").is_dir() else PACKAGE.parent / "templates"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [TEMPLATE_FOLDER],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["kb.templatetags.figures"],
        },
    }
]

DATABASES = {"default": database(HOME)}

AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "kb.roles.RoleBackend"]
# By name and address together, so that nobody can lock a colleague out from another computer.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = AXES_ENABLE_ADMIN = False
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_USERNAME_CALLABLE = "kb.login.name_tried"
AXES_LOCKOUT_TEMPLATE = "429.html"
SESSION_ENGINE = "kb.sessions"
SESSION_COOKIE_AGE = 12 * 3600  # a shift, since computers are shared
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = LOGIN_URL
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
# A case's form has a field for every finding.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000
DATA_UPLOAD_MAX_MEMORY_SIZE = 30 * 2**20  # a batch of patients for the API

LANGUAGE_CODE = "en-gb"
USE_I18N = False
TIME_ZONE = "UTC"

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["stderr"], "level": "ERROR"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}, "django.security.DisallowedHost": {"level": "CRITICAL"}},
}

UNFOLD = {
    "SITE_TITLE": "Bayeside",
    "SITE_HEADER": "Bayeside",
    "SITE_SYMBOL": "stethoscope",
    "SITE_URL": None,
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": STATIC_URL + "kb/icon.svg"}],
    "SHOW_HISTORY": False,
    "STYLES": [STATIC_URL + "kb/site.css"],
    "SCRIPTS": [STATIC_URL + "kb/site.js"],
    "SIDEBAR": {"navigation": "kb.navigation.sidebar"},
    "COLORS": {
        "primary": {
            "50": "#f0fdfa",
            "100": "#ccfbf1",
            "200": "#99f6e4",
            "300": "#5eead4",
            "400": "#2dd4bf",
            "500": "#14b8a6",
            "600": "#0f766e",
            "700": "#115e59",
            "800": "#134e4a",
            "900": "#0b3d3a",
            "950": "#042f2e",
        }
    },
}
