"""Keeping one of `serve`'s web servers from falling behind while another is idle."""

from waitress.channel import HTTPChannel
from waitress.task import WSGITask

BUSY = 3  # requests under way in one server


class _Task(WSGITask):
    def execute(self) -> None:
        if self.channel.server.task_dispatcher.active_count >= BUSY:
            self.set_close_on_finish()
        super().execute()


class SharingChannel(HTTPChannel):
    """A browser stays with the server that it reached. A busy one lets go, and whichever is free takes it next."""

    task_class = _Task
