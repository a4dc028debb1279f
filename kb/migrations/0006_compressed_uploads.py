import zlib
from collections.abc import Callable
from functools import partial
from typing import Any

from django.db import migrations

import kb.models.fields


def rewrite_uploads(change: Callable[[bytes], bytes], apps: Any, editor: Any) -> None:
    uploads = apps.get_model("kb", "Upload").objects.using(editor.connection.alias)
    for key in uploads.values_list("pk", flat=True):  # one file in memory at a time
        uploads.filter(pk=key).update(data=change(uploads.get(pk=key).data))


class Migration(migrations.Migration):
    dependencies = [
        ("kb", "0005_contrasts"),
    ]

    operations = [
        migrations.RunPython(partial(rewrite_uploads, zlib.compress), partial(rewrite_uploads, zlib.decompress)),
        migrations.AlterField(model_name="upload", name="data", field=kb.models.fields.CompressedBytes()),
        # Stored compressed already.
        migrations.AlterField(model_name="undo", name="content", field=kb.models.fields.CompressedBytes()),
    ]
