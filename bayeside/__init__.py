"""Settings, URLs and the `bayeside` command."""

VERSION = "0.1.0"
