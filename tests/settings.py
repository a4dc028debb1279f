"""The product's settings, in a scratch home, so that tests never touch an installation."""

import atexit
import os
import shutil
import tempfile

os.environ["BAYESIDE_HOME"] = tempfile.mkdtemp(prefix="bayeside-tests-")
os.environ["DATABASE_URL"] = os.environ.get("BAYESIDE_TEST_DATABASE_URL", "")
os.environ.pop("BAYESIDE_URL", None)
atexit.register(shutil.rmtree, os.environ["BAYESIDE_HOME"], ignore_errors=True)

from bayeside.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
