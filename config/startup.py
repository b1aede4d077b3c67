"""Loads Django at the start of every process."""

import gc

import django
from django.apps import apps


def load_django() -> None:
    """Sets Django up. What that loads lives as long as the process, so the garbage collector is told to skip it."""
    if apps.ready:
        return
    gc.disable()
    try:
        django.setup()
    finally:
        gc.freeze()
        gc.set_threshold(20_000)  # a request or a task leaves few cycles behind
        gc.enable()
