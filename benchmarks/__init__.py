"""Measurements of accuracy and speed. Run each as `python -m benchmarks.NAME`; none touches an installation."""

import atexit
import os
import shutil
import tempfile

import django

os.environ["BAYESIDE_HOME"] = tempfile.mkdtemp(prefix="bayeside-benchmark-")
os.environ["DJANGO_SETTINGS_MODULE"] = "bayeside.settings"
os.environ.pop("DATABASE_URL", None)
atexit.register(shutil.rmtree, os.environ["BAYESIDE_HOME"], ignore_errors=True)
django.setup()
