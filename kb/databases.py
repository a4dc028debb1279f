"""Whole databases: their release, their rows, and what they leave on the disk."""

import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, connections
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Field, Model
from django.db.utils import ConnectionHandler

from inference.errors import Refusal

ROWS_AT_A_TIME = 200
_START_UP_LOCK = 0xBA7E5


@contextmanager
def sqlite_file(path: Path | str) -> Iterator[str]:
    """Gives an alias by which this thread can use the file as a database."""
    alias, given = f"file-{uuid.uuid4()}", {"ENGINE": "django.db.backends.sqlite3", "NAME": path}
    connections[alias] = DatabaseWrapper(ConnectionHandler({DEFAULT_DB_ALIAS: given}).settings[DEFAULT_DB_ALIAS], alias)
    try:
        yield alias
    finally:
        connections[alias].close()
        del connections[alias]


def is_behind(alias: str = DEFAULT_DB_ALIAS) -> bool:
    """Whether it needs migrating. One that a later release has migrated is refused."""
    executor = MigrationExecutor(connections[alias])
    loader = executor.loader
    if loader.applied_migrations.keys() - loader.disk_migrations.keys():
        raise Refusal("This database is from a later release of Bayeside. Upgrade first.")
    return bool(executor.migration_plan(loader.graph.leaf_nodes()))


def is_set_up(alias: str = DEFAULT_DB_ALIAS) -> bool:
    return "kb_knowledgebase" in connections[alias].introspection.table_names()


def migrate_file(alias: str) -> None:
    if is_behind(alias):
        executor = MigrationExecutor(connections[alias])
        executor.migrate(executor.loader.graph.leaf_nodes())


def select_rows(statement: str, **values: Any) -> list[tuple[Any, ...]]:
    """For the few queries behind every answer of a clinician. The ORM takes longer to word one than to run it."""
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return list(cursor.fetchall())


def insert_rows(
    fields: Sequence[Field[Any, Any]],
    rows: Iterable[Sequence[object]],
    alias: str = DEFAULT_DB_ALIAS,
    ending: str = "",
) -> None:
    """As they are, with their keys and times, and several times sooner than `bulk_create`."""
    database, rows = connections[alias], iter(rows)
    columns = ", ".join(database.ops.quote_name(str(field.column)) for field in fields)
    statement = f"INSERT INTO {fields[0].model._meta.db_table} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
    with database.cursor() as cursor:
        while chunk := list(islice(rows, ROWS_AT_A_TIME)):
            values = [[f.get_db_prep_save(v, database) for f, v in zip(fields, row, strict=True)] for row in chunk]
            cursor.executemany(f"{statement} {ending}", values)


def replace_rows(models: Sequence[type[Model]], source: str, target: str) -> None:
    """Call it in a transaction of the target."""
    for model in models:
        fields = model._meta.concrete_fields
        connections[target].cursor().execute(f"DELETE FROM {model._meta.db_table}")
        rows = model._base_manager.using(source).order_by().values_list(*(field.attname for field in fields))
        insert_rows(fields, rows.iterator(ROWS_AT_A_TIME), target)
        if connections[target].vendor == "postgresql" and model._meta.auto_field:
            # Only ever forward: a sequence is not rolled back with its transaction.
            keys = f"pg_get_serial_sequence('{model._meta.db_table}', 'id')"
            statement = f"SELECT setval({keys}, GREATEST(max(id), nextval({keys}))) FROM {model._meta.db_table}"
            connections[target].cursor().execute(statement)


def hold_off_writers(models: Sequence[type[Model]]) -> None:
    """Until the transaction ends, as any does with SQLite. Readers carry on."""
    if connection.vendor == "postgresql":
        # Writers lock their knowledge base first, so this does too.
        tables = sorted((model._meta.db_table for model in models), key=lambda name: name != "kb_knowledgebase")
        connection.cursor().execute(f"LOCK {', '.join(tables)} IN EXCLUSIVE MODE")


def forget_deleted_rows() -> bool:
    """A deleted row stays readable in the database's files until they are written again. False if they were not."""
    with suppress(DatabaseError), connection.cursor() as cursor:
        cursor.execute("VACUUM")
        return connection.vendor != "sqlite" or not cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    return False


@contextmanager
def starting_alone() -> Iterator[None]:
    """Of several servers that share PostgreSQL and start together, one sets it up while the others wait."""
    if connection.vendor == "postgresql":
        connection.cursor().execute("SELECT pg_advisory_lock(%s)", [_START_UP_LOCK])
    try:
        yield
    finally:
        connection.close()  # which ends the lock
