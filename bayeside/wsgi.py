"""The site, for `serve` or any other WSGI server. The database must be migrated first."""

import os

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "bayeside.settings")
application = get_wsgi_application()

if not os.environ.get("BAYESIDE_SECRET_KEY"):
    from kb.models import Secret

    settings.SECRET_KEY = Secret.objects.get_or_create(pk=1, defaults={"key": settings.SECRET_KEY})[0].key
    connection.close()  # a server may fork next
