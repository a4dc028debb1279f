"""Settings, URLs and the `bayeside` command."""
