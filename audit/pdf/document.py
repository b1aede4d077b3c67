"""From blocks to a finished file: A4, numbered pages, and other files attached inside it."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from io import BytesIO
from mimetypes import guess_type

from pypdf import PdfWriter
from pypdf.generic import NameObject
from reportlab.lib.pagesizes import A4
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, Flowable, Frame, PageTemplate

from audit.pdf.blocks import MARGIN, WIDTH
from audit.pdf.text import NOTE, REGULAR, drawable, words

MAX_FOOTER_LENGTH = 120


def render(
    *,
    title: str,
    author: str,
    blocks: Iterable[Flowable | list[Flowable]],
    footer: str = "",
    language: str = "en",
    attachments: Mapping[str, bytes] | None = None,
    now: datetime,
) -> bytes:
    """`title` names the file in a reader's window; the title on the page is a block. `attachments` go by file name."""
    flowables = [each for block in blocks for each in (block if isinstance(block, list) else [block])]
    writer = PdfWriter(clone_from=BytesIO(_pages(flowables, footer or title, language)))
    made = f"D:{now.astimezone(UTC):%Y%m%d%H%M%S}Z"
    writer.metadata = {"/Title": drawable(title), "/Author": drawable(author), "/Creator": "Cutcard"}
    writer.add_metadata({"/CreationDate": made})
    for name, content in sorted((attachments or {}).items()):
        attached = writer.add_attachment(name, content)
        attached.subtype = NameObject(f"/{guess_type(name)[0] or 'application/octet-stream'}")
    if attachments:
        writer.page_mode = "/UseAttachments"
    writer.write(finished := BytesIO())
    return finished.getvalue()


def _pages(flowables: list[Flowable], footer: str, language: str) -> bytes:
    def foot(canvas: Canvas, document: BaseDocTemplate) -> None:
        line = words(" ".join(footer.split())[:MAX_FOOTER_LENGTH], NOTE)
        line.drawOn(canvas, MARGIN, 15 * mm - line.wrap(WIDTH - 20 * mm, MARGIN)[1])
        canvas.doForm(f"number{document.page}")

    class NumberedCanvas(Canvas):
        def save(self) -> None:
            """Each page has named a form for its number, which can be drawn only now that the last is known."""
            count = self.getPageNumber() - 1
            for page in range(1, count + 1):
                self.beginForm(f"number{page}")
                number = words(f"{page} / {count}", NOTE, right=True)
                number.drawOn(self, MARGIN, 15 * mm - number.wrap(WIDTH, MARGIN)[1])
                self.endForm()
            super().save()

    frame = Frame(MARGIN, MARGIN, WIDTH, A4[1] - 2 * MARGIN, 0, 0, 0, 0)
    template = PageTemplate(frames=[frame], onPageEnd=foot)
    document = BaseDocTemplate(
        pages := BytesIO(), pagesize=A4, pageTemplates=[template], initialFontName=REGULAR, lang=language, invariant=1
    )
    document.build(flowables, canvasmaker=NumberedCanvas)
    return pages.getvalue()
