"""Takes the place of Django's command of this name, which needs GNU gettext's programs. This one uses Babel."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import write_po

from core.commands import CutcardCommand
from games.models import Session
from games.translation import SOURCE_LANGUAGE, catalogue_path, read_catalogue

ROOT = Path(__file__).resolve().parents[3]
# For each domain, the name of Babel's extractor and the files that it reads.
DOMAINS = {
    "server": ("python", ("audit/**/*.py", "games/**/*.py")),
    "page": ("javascript", ("games/page/static/page/scripts/**/*.js",)),
}
_KEYWORDS: Any = {"t": None, "N_": None, "ngettext": (1, 2), "NC_": ((1, "c"), 2), "pgettext": ((1, "c"), 2)}


class Command(CutcardCommand):
    help = "Bring the .po files up to date with the source, and start those of a new language. It needs no database."
    needs_database = False

    def run(self, **options: Any) -> None:
        for domain in DOMAINS:
            template = extract(domain)
            for language in (code for code in Session.Language.values if code != SOURCE_LANGUAGE):
                path = catalogue_path(language, domain)
                catalogue = read_catalogue(language, domain) if path.exists() else _new_catalogue(language)
                catalogue.update(template, update_creation_date=False)
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("wb") as file:
                    write_po(file, catalogue, width=120, ignore_obsolete=True, include_lineno=False)
                count = len(list(untranslated(catalogue)))
                self.report({"file": str(path), "untranslated": count}, f"{path}: {count} to translate")


def source_files(domain: str) -> list[Path]:
    return sorted(path for pattern in DOMAINS[domain][1] for path in ROOT.glob(pattern))


def extract(domain: str) -> Catalog:
    template, options = Catalog(), {"jsx": False, "parse_template_string": True}
    for path in source_files(domain):
        for _, message, _, context in extract_from_file(DOMAINS[domain][0], path, _KEYWORDS, options=options):
            template.add(message, locations=[(path.relative_to(ROOT).as_posix(), 0)], context=context)
    return template


def untranslated(catalogue: Catalog) -> Iterator[object]:
    """Yields each message that lacks a translation, or whose translation is only a guess."""
    for message in catalogue:
        forms = (message.string or [""]) if message.pluralizable else [message.string]
        if message.id and (message.fuzzy or not all(forms)):
            yield message.id


def _new_catalogue(language: str) -> Catalog:
    return Catalog(language, project="Cutcard", header_comment="# Say here who translated this file.", fuzzy=False)
