"""Backing up and restoring a running installation. Whatever its database, a backup is one SQLite file."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, connections, transaction
from django.db.models import Model
from django.utils import timezone

from inference.errors import Refusal
from kb import jobs
from kb.databases import is_behind, is_set_up, migrate_file, replace_rows, sqlite_file
from kb.models import Backup, Change, Job, KnowledgeBase

# No backup holds these tables. A restore empties the passing ones, and leaves the installation's own as they are.
PASSING = ("django_session", "kb_job", "kb_upload", "kb_validation", "axes_accessattempt")
OWN = ("kb_secret", "kb_backup")


def _models() -> list[type[Model]]:
    return [model for model in apps.get_models(include_auto_created=True) if model._meta.db_table not in OWN]


def back_up(path: Path | None = None, label: str = "bayeside") -> Path:
    """As of one moment. By default, and in a folder, the file is named by the time."""
    path = _write(path, label)
    if not is_behind():
        Backup.objects.create(path=str(path))
    return path


def _write(path: Path | None, label: str) -> Path:
    if not is_set_up():
        raise Refusal("There is nothing to back up yet.")
    if path is None:
        (path := settings.HOME / "backups").mkdir(mode=0o700, exist_ok=True)
    if (path := path.resolve()).is_dir():
        path /= f"{label}-{timezone.now():%Y%m%d-%H%M%S-%f}.sqlite3"
    if path.exists():
        raise Refusal(f"{path} is already there, and a backup replaces nothing.")
    try:
        # Written aside and then moved, so that a file with this name is always whole.
        with TemporaryDirectory(prefix=".unfinished-", dir=path.parent) as folder:
            (copy := Path(folder) / "copy").touch(mode=0o600)
            (_copy_sqlite if connection.vendor == "sqlite" else _copy_postgresql)(copy)
            copy.replace(path)
    except (OSError, sqlite3.Error) as error:
        raise Refusal(f"Cannot write {path}: {getattr(error, 'strerror', error)}.") from None
    return path


def _copy_sqlite(path: Path) -> None:
    """Page by page, which works for the tables of any release."""
    connection.ensure_connection()
    with closing(sqlite3.connect(path, isolation_level=None)) as copy:
        connection.connection.backup(copy)
        copy.execute("PRAGMA journal_mode=DELETE")
        for table in {*PASSING, *OWN} & set(connection.introspection.table_names()):
            copy.execute(f"DELETE FROM {table}")
        copy.execute("VACUUM")


def _copy_postgresql(path: Path) -> None:
    if is_behind():
        raise Refusal("Back PostgreSQL up with the release that last migrated it, or with pg_dump.")
    with sqlite_file(path) as copy:
        migrate_file(copy)
        with transaction.atomic(), transaction.atomic(copy):
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            replace_rows([m for m in _models() if m._meta.db_table not in PASSING], DEFAULT_DB_ALIAS, copy)


def upgrade() -> Path | None:
    """Migrate. An SQLite database that holds anything is backed up first, and that file is given."""
    if not is_behind():
        return None
    before = _write(None, "before-upgrade") if connection.vendor == "sqlite" and is_set_up() else None
    call_command("migrate", verbosity=0)
    if before:
        Backup.objects.create(path=str(before))
    return before


@contextmanager
def _opened(path: Path) -> Iterator[str]:
    """A copy of the backup, migrated to this release."""
    with TemporaryDirectory(dir=settings.HOME) as folder, sqlite_file(Path(folder) / "copy") as copy:
        try:
            shutil.copyfile(path, Path(folder) / "copy")
            if not is_set_up(copy) or connections[copy].cursor().execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise DatabaseError
            migrate_file(copy)
        except OSError as error:
            raise Refusal(f"Cannot read {path}: {error.strerror}.") from None
        except DatabaseError:
            raise Refusal(f"{path} is damaged, or is no backup of Bayeside. Nothing was changed.") from None
        yield copy


def restore_backup(path: Path) -> list[str]:
    """Everything is replaced in one transaction. Gives what the person who did it should know."""
    if Path(f"{path}-wal").exists():
        raise Refusal(f"{path} is a database in use, and part of it is in {path.name}-wal. Back it up instead.")
    with _opened(path) as backup:
        upgrade()
        notes = [f"What was here is kept in {back_up(label='before-restore')}."]
        with transaction.atomic(), connection.cursor() as cursor:
            if connection.vendor == "postgresql":  # readers carry on, and writers wait
                tables = sorted((m._meta.db_table for m in _models()), key=lambda name: name != "kb_knowledgebase")
                cursor.execute(f"LOCK {', '.join(tables)} IN EXCLUSIVE MODE")
            erasures = [
                set(Change.objects.using(db).filter(kind="erasure").values_list("time")) for db in (None, backup)
            ]
            if undone := len(erasures[0] - erasures[1]):
                notes.append(f"The backup is from before {undone:,} erasures. Erase those patients again.")
            replace_rows(_models(), backup, DEFAULT_DB_ALIAS)
            # A job's number is never used again, since a worker may still be busy with it.
            for statement in connection.ops.sequence_reset_sql(no_style(), [m for m in _models() if m is not Job]):
                cursor.execute(statement)
            for kb in KnowledgeBase.objects.all():
                jobs.request(kb, Job.Kind.EVALUATE, Job.Kind.LEARN, Job.Kind.VALIDATE)
            Backup.objects.get_or_create(path=str(path.resolve()))
    return notes


def backups_holding(kb: KnowledgeBase, case_ids: list[str]) -> list[str]:
    """Those that have one of these cases, and those that can no longer be looked into."""
    known = {*Backup.objects.values_list("path", flat=True), *map(str, settings.HOME.glob("backups/*.sqlite3"))}
    found = []
    for path in sorted(known):
        try:
            with closing(sqlite3.connect(f"{Path(path).as_uri()}?mode=ro", uri=True)) as backup:
                query = "SELECT 1 FROM kb_case c JOIN kb_knowledgebase k ON k.id = kb_id WHERE code = ? AND case_id = ?"
                if any(backup.execute(query, [kb.code, case_id]).fetchone() for case_id in case_ids):
                    found.append(path)
        except sqlite3.Error:
            found.append(f"{path} (moved, deleted or on another machine, so not checked)")
    return found
