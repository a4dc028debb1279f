"""Measurements of accuracy and speed. None touches an installation."""

import atexit
import os
import secrets
import shutil
import tempfile

import django

os.environ["BAYESIDE_HOME"] = tempfile.mkdtemp(prefix="bayeside-benchmark-")
os.environ["DJANGO_SETTINGS_MODULE"] = "bayeside.settings"
os.environ["DATABASE_URL"] = os.environ.get("BAYESIDE_TEST_DATABASE_URL", "")
os.environ["BAYESIDE_SECRET_KEY"] = secrets.token_urlsafe(50)  # so that a server accepts the sessions made here
os.environ.pop("BAYESIDE_URL", None)
atexit.register(shutil.rmtree, os.environ["BAYESIDE_HOME"], ignore_errors=True)
django.setup()  # before NumPy loads, so that linear algebra has one thread as in an installation

import pandas as pd  # noqa: E402

pd.set_option("mode.string_storage", "python")  # as in an installation, which has no pyarrow
