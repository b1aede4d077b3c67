"""Settings, routes and processes: what joins the apps into one server."""

import os

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
