from typing import Any

from django.db import migrations


def make_roles(apps: Any, schema_editor: Any) -> None:
    for name in ("Clinician", "Expert", "Knowledge engineer", "Held-out access", "Administrator"):
        apps.get_model("auth", "Group").objects.using(schema_editor.connection.alias).get_or_create(name=name)


class Migration(migrations.Migration):
    dependencies = [("kb", "0001_initial"), ("auth", "0012_alter_user_first_name_max_length")]
    operations = [migrations.RunPython(make_roles, migrations.RunPython.noop)]
