"""Backing up and restoring a running installation. Whatever its database, a backup is one SQLite file."""

import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, DatabaseError, OperationalError, connection, connections, transaction
from django.db.models import Model
from django.utils import timezone

from inference.errors import Refusal
from kb import jobs
from kb.databases import hold_off_writers, is_behind, is_set_up, migrate_file, replace_rows, sqlite_file
from kb.models import Backup, Change, KnowledgeBase, Secret

# No backup holds these tables, so a restore empties them. Only the secret key stays as it is.
PASSING = ("django_session", "kb_job", "kb_upload", "kb_validation", "kb_contrast", "axes_accessattempt", "kb_secret")
UNFINISHED = ".unfinished-"


def _models() -> list[type[Model]]:
    return [model for model in apps.get_models(include_auto_created=True) if model is not Secret]


def back_up(path: Path | None = None, label: str = "bayeside") -> Path:
    """As of one moment. A path with no ending is a folder, in which the file is named by the time."""
    path = _write(path, label)
    if not is_behind():
        Backup.objects.create(path=str(path))
    return path


def _write(path: Path | None, label: str) -> Path:
    if not is_set_up():
        raise Refusal("There is nothing to back up yet.")
    path = (path or settings.HOME / "backups").resolve()
    if path.is_dir() or not (path.suffix or path.exists()):
        path /= f"{label}-{timezone.now():%Y%m%d-%H%M%S-%f}.sqlite3"
    if path.exists():
        raise Refusal(f"{path} is already there, and a backup replaces nothing.")
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Written aside and then moved, so that a file with this name is always whole.
        with TemporaryDirectory(prefix=UNFINISHED, dir=path.parent) as folder:
            (copy := Path(folder) / "copy").touch(mode=0o600)
            (_copy_sqlite if connection.vendor == "sqlite" else _copy_postgresql)(copy)
            copy.replace(path)
    except (OSError, sqlite3.Error, OperationalError) as error:
        raise Refusal(f"Cannot write {path}: {getattr(error, 'strerror', error)}.") from None
    return path


def _copy_sqlite(path: Path) -> None:
    """Page by page, which works for the tables of any release."""
    connection.ensure_connection()
    with sqlite_file(path) as copy:
        connections[copy].ensure_connection()
        connection.connection.backup(connections[copy].connection)
        connections[copy].cursor().execute("PRAGMA journal_mode=DELETE")
        _drop_passing_rows(copy)
        connections[copy].cursor().execute("VACUUM")


def _drop_passing_rows(alias: str) -> None:
    for table in {*PASSING} & set(connections[alias].introspection.table_names()):
        connections[alias].cursor().execute(f"DELETE FROM {table}")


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
    with TemporaryDirectory(prefix=UNFINISHED, dir=settings.HOME) as folder, sqlite_file(Path(folder) / "copy") as copy:
        try:
            shutil.copyfile(path, Path(folder) / "copy")
            if not is_set_up(copy) or connections[copy].cursor().execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise DatabaseError
            migrate_file(copy)
            _drop_passing_rows(copy)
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
        with transaction.atomic():
            hold_off_writers(_models())
            # Under the lock, so that it misses no write, and in another thread, which has its own connection.
            with ThreadPoolExecutor(1) as thread:
                kept = thread.submit(_write, None, "before-restore").result()
                thread.submit(connections.close_all)
            notes = [f"What was here is kept in {kept}."]
            if undone := len(_erasures(DEFAULT_DB_ALIAS) - _erasures(backup)):
                notes.append(f"Erasures since this backup: {undone:,}. Erase those patients again.")
            known = dict.fromkeys(map(str, [kept, path.resolve()]), timezone.now())
            known |= Backup.objects.values_list("path", "time")
            replace_rows(_models(), backup, DEFAULT_DB_ALIAS)
            known_there = set(Backup.objects.values_list("path", flat=True))
            Backup.objects.bulk_create(Backup(path=one, time=known[one]) for one in known.keys() - known_there)
            for kb in KnowledgeBase.objects.all():
                jobs.request(kb, *jobs.AFTER_CASES)
    return notes


def _erasures(alias: str) -> set[object]:
    return set(Change.objects.using(alias).filter(kind="erasure").values_list("time"))


def backups_holding(kb: KnowledgeBase, case_ids: Sequence[str]) -> list[str]:
    """The files that have one of these cases, and a line for the backups that can no longer be looked into."""
    recorded = {Path(path): time for path, time in Backup.objects.values_list("path", "time")}
    # Beside them may lie what a killed backup left, or the database from before a move to PostgreSQL.
    folders = {settings.HOME, settings.HOME / "backups", *(path.parent for path in recorded)}
    others = {path for folder in folders for name in ("*.sqlite3", f"{UNFINISHED}*/copy") for path in folder.glob(name)}
    query = "SELECT 1 FROM kb_case c JOIN kb_knowledgebase k ON k.id = kb_id WHERE code = ? AND case_id = ?"
    found, gone = [], []
    for path in sorted({*recorded, *others} - {Path(connection.settings_dict["NAME"]).resolve()}):
        try:
            with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as backup:
                if any(backup.execute(query, [kb.code, case_id]).fetchone() for case_id in case_ids):
                    found.append(str(path))
        except sqlite3.Error:
            if path in recorded:
                gone.append(path)
            elif path.name == "copy":
                found.append(f"{path} (unfinished, so not checked)")
    if gone:
        places, times = ", ".join(sorted({str(path.parent) for path in gone})), [recorded[path] for path in gone]
        dates = f"from {min(times):%Y-%m-%d} to {max(times):%Y-%m-%d}"
        found.append(f"perhaps the {len(gone):,} written to {places} {dates}, which are not there to be checked")
    return found
