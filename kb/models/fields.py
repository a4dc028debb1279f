import json
import zlib
from typing import Any

from django.db import models


class JSONText(models.TextField[Any, Any]):
    """JSON that keeps the order of its keys, which PostgreSQL's own type does not."""

    def from_db_value(self, value: str, *_: Any) -> Any:
        return json.loads(value)

    def get_prep_value(self, value: Any) -> str:
        return json.dumps(value)


class CompressedBytes(models.BinaryField[bytes, bytes]):
    """For large files. Compressing lets other threads run, and sending bytes to PostgreSQL does not."""

    def from_db_value(self, value: bytes, *_: Any) -> bytes:
        return zlib.decompress(value)

    def get_prep_value(self, value: Any) -> bytes:
        return zlib.compress(value, zlib.Z_BEST_SPEED)
