"""Real processes on a real database."""

import pytest

from tests.installation import new_installation
from tests.made_up import clinic_csv


@pytest.fixture
def installation(tmp_path):
    with new_installation(tmp_path) as made:
        yield made


@pytest.fixture
def in_use(installation, saved):
    """With a login, and a clinic whose first snapshot is live."""
    installation.with_login().command("import_cases", "clinic", saved(clinic_csv()), "--create")
    installation.command("snapshot", "clinic")
    installation.command("publish", "clinic", 1)
    return installation
