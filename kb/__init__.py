"""The Django app in which knowledge bases are stored and edited."""
