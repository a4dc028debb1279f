"""Django's sessions in the database, read more quickly."""

from typing import Any

from django.contrib.sessions.backends import db
from django.db import connection
from django.utils import timezone

from kb.databases import select_rows

UNEXPIRED = "SELECT session_data FROM django_session WHERE session_key = %(key)s AND expire_date > %(now)s"


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        now = connection.ops.adapt_datetimefield_value(timezone.now())
        rows = select_rows(UNEXPIRED, key=self.session_key, now=now)
        return self.decode(rows[0][0]) if rows else super().load()  # which disowns the key
