"""The apps, and the modules by which each of their packages plugs itself in.

A package inside an app, such as `games.odds`, may have its own `models`, `admin`, `tasks`, `notifications`, `erasure`,
`protocols` (of wallets), `templates` and `static`. Its tables and commands belong to its app, and `config.tasks`
schedules its regular work.
"""

from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

APPS = ("audit", "games", "wallets", "operators", "core")
_SOURCE_DIR = Path(__file__).resolve().parent.parent


def import_all(name: str) -> None:
    """Imports every module of this name, and all that is in a package of this name, from the lowest app up."""
    for app in reversed(APPS):
        for package in (_SOURCE_DIR / app, *sorted((_SOURCE_DIR / app).iterdir())):
            if (package / f"{name}.py").exists() or (package / name / "__init__.py").exists():
                module = import_module(".".join((*package.relative_to(_SOURCE_DIR).parts, name)))
                for inner in iter_modules(getattr(module, "__path__", ()), f"{module.__name__}."):
                    import_module(inner.name)
