"""The command line: `manage.py NAME`, or `cutcard NAME` once Cutcard is installed."""

import io
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, load_command_class
from django.utils.module_loading import import_string

from config.startup import load_django

# These commands of `games` use no model, and start in half the time if Django's apps are never loaded.
WITHOUT_APPS = frozenset({"battery", "deal", "export_random", "rtp", "shuffle", "simulate"})


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A character that the stream cannot hold must not cost the reader a key that is shown only once.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        # Django would hide a refused setting behind "unknown command".
        import_string("config.settings.SECRET_KEY")
        if WITHOUT_APPS.intersection(sys.argv[1:2]):
            load_command_class("games", sys.argv[1]).run_from_argv(sys.argv)
        else:
            load_django()
            execute_from_command_line(sys.argv)
    except ImproperlyConfigured as error:
        sys.stderr.write(f"Cutcard cannot start: {error}\n")
        sys.exit(2)
