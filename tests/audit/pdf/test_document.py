from datetime import UTC, datetime
from io import BytesIO

import pytest
from pypdf import PdfReader

from audit.pdf.blocks import callout, facts, grid, heading
from audit.pdf.document import render
from audit.pdf.text import words

NOW = datetime(2026, 3, 1, 12, tzinfo=UTC)


def read(*blocks, **options):
    return PdfReader(BytesIO(render(**{"title": "Title", "author": "Casino", "now": NOW} | options, blocks=blocks)))


def text_of(reader):
    return " ".join(" ".join(page.extract_text() for page in reader.pages).split())


@pytest.mark.parametrize(
    "text",
    [
        "āčēģīķļņšūž ĀČĒĢĪĶĻŅŠŪŽ àèéìòù È 12,50 € Жанна",
        '<b>x</b> &amp; <img src="nothing.png"/> <a href="x">(y)\\</a> <para',
    ],
)
def test_text_stays_text_in_every_block(text):
    blocks = [words(text), heading(text), facts([(text, text)], label_width=240), grid([text], [[text]])]
    reader = read(*blocks, callout(words(text)), title=text)
    assert text_of(reader).count(text) == 8  # the footer too
    assert reader.metadata.title == text
    assert "/Annots" not in reader.pages[0]


def test_a_character_that_cannot_be_drawn_is_named():
    assert "a[U+0000][U+202E][U+738B][U+D800] ā b" in text_of(read(words("a\0\u202e王\ud800 a\u0304\r\nb")))


def test_text_longer_than_a_page_runs_on_and_the_pages_are_counted():
    long = "line\n" * 150 + "x" * 3000
    reader = read(facts([("Label", long)]), grid(["Heading"], [[long]]), callout(words(long)))
    assert (text_of(reader).count("line"), text_of(reader).count("x")) == (450, 9000)
    assert f"2 / {len(reader.pages)}" in reader.pages[1].extract_text()


def test_attachments_come_out_byte_for_byte():
    files = {"b.json": b'{"a": 1}\r\n', "a.bin": bytes(range(256))}
    reader = read(words("x"), attachments=files, language="lv")
    assert {name: content for name, (content,) in reader.attachments.items()} == files
    assert reader.root_object["/Lang"] == "lv"
    assert reader.metadata.creation_date == NOW


def test_the_only_typeface_is_embedded():
    fonts = read(heading("x"), grid(["x"], [[1]])).pages[0]["/Resources"]["/Font"]
    assert {"/FontFile2" in font.get_object().get("/FontDescriptor", {}) for font in fonts.values()} == {True}
