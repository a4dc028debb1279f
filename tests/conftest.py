import io
import os

import pytest
from django.contrib.auth.models import Group, User
from django.core.management import call_command
from django.test import Client
from hypothesis import HealthCheck, settings

from kb.actions.importing import import_cases
from kb.files.choices import Choices
from kb.models import KnowledgeBase
from tests.made_up import clinic_csv

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"In CI a skip is a failure. {report.longrepr}"
    return report


@pytest.fixture
def clinic(db):
    """A knowledge base of made-up patients, with no snapshot yet."""
    kb = KnowledgeBase(code="clinic", name="Clinic")
    import_cases(kb, clinic_csv().encode(), "clinic.csv", user=None, choices=Choices(create=True))
    return kb


@pytest.fixture
def person(db):
    def with_roles(*roles):
        user = User.objects.create_user(f"user{User.objects.count()}")
        user.groups.set([Group.objects.get(name=role) for role in roles])
        return user

    return with_roles


@pytest.fixture
def visitor(person):
    def logged_in(*roles):
        client = Client()
        client.force_login(person(*roles))
        return client

    return logged_in


@pytest.fixture
def command(db):
    """Runs a command, and gives what it printed as its result."""

    def run(*words):
        out, run.messages = io.StringIO(), io.StringIO()
        call_command(*map(str, words), stdout=out, stderr=run.messages)
        return out.getvalue()

    return run


@pytest.fixture
def saved(tmp_path):
    def save(content, name="file.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
