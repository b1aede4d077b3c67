"""The back office's pages for disputes. Importing the modules registers them."""

from audit.disputes.admin import deciding, disputes, elsewhere, finder, opening, panels, stepper, working

__all__ = ["deciding", "disputes", "elsewhere", "finder", "opening", "panels", "stepper", "working"]
