import re
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"


def test_every_test_that_the_map_names_exists():
    named = re.findall(r"\[([^][]+)\]\((\.\./tests/[^)]+)\)", (DOCS / "compliance.md").read_text(encoding="utf-8"))
    assert len(named) > 50
    for words, path in named:
        assert f"def test_{words.lower().replace(' ', '_')}(" in (DOCS / path).read_text(encoding="utf-8")
