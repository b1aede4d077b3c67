"""Keeping paths out of Django's own log lines."""

import logging


class WithoutPaths(logging.Filter):
    """Removes a failed request's path, which can hold a secret. Its request id leads to the route instead."""

    def filter(self, record: logging.LogRecord) -> bool:
        if request := record.__dict__.pop("request", None):
            path = getattr(request, "path", "")
            record.msg, record.args = record.getMessage().replace(path, "(path)") if path else record.getMessage(), ()
        return True
