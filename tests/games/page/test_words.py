import re
from pathlib import Path

import pytest

from games import page
from games.models import Session

WORDS = Path(page.__file__).parent / "static/page/scripts/words"


def words_of(language):
    return dict(re.findall(r'^  "?([\w.-]+)"?:\s+"(.*)",$', (WORDS / f"{language}.js").read_text(), re.MULTILINE))


@pytest.mark.parametrize("language", Session.Language.values)
def test_each_language_has_every_text_with_the_same_blanks(language):
    def blanks(words):
        return {key: set(re.findall(r"\{\w+\}", text)) for key, text in words.items()}

    words = words_of(language)
    assert blanks(words) == blanks(words_of("en"))
    assert (len(words["card.ranks"].split()), len(words["card.suits"].split())) == (13, 4)
