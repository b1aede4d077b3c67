"""The desk's pages. Importing the modules registers them."""

from audit.disputes.admin import cases, deciding, elsewhere, finder, opening, panels, stepper, working

__all__ = ["cases", "deciding", "elsewhere", "finder", "opening", "panels", "stepper", "working"]
