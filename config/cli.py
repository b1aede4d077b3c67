"""`manage.py NAME`, and `cutcard NAME` once installed."""

import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.utils.module_loading import import_string


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    try:
        # Django would hide a refused setting behind "unknown command".
        import_string("config.settings.SECRET_KEY")
    except ImproperlyConfigured as error:
        sys.stderr.write(f"Cutcard cannot start: {error}\n")
        sys.exit(2)
    execute_from_command_line(sys.argv)
