"""Whole databases: their release, their rows, and what they leave on the disk."""

import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections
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


def insert_rows(
    fields: Sequence["Field[Any, Any]"],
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


def forget_deleted_rows() -> None:
    """A deleted row stays readable in the database's files until they are written again."""
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        if connection.vendor == "sqlite":
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


@contextmanager
def starting_alone() -> Iterator[None]:
    """Of several servers that share PostgreSQL and start together, one sets it up while the others wait."""
    if connection.vendor == "postgresql":
        connection.cursor().execute("SELECT pg_advisory_lock(%s)", [_START_UP_LOCK])
    try:
        yield
    finally:
        connection.close()  # which ends the lock
