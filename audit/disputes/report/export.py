"""Makes a dispute's PDF. An event records its hash, so a copy that turns up later can be told from a forgery."""

import hashlib
from datetime import datetime
from typing import NamedTuple

from django.db import transaction
from django.http import HttpResponse
from django.utils.http import content_disposition_header

from audit.disputes.models import Dispute
from audit.disputes.notes import about, check_texts, record_change
from audit.disputes.report.evidence import gather
from audit.event_kinds import DISPUTE_EXPORTED
from core.errors import Refusal
from games.translation import Translator


class Report(NamedTuple):
    file_name: str
    content: bytes


def export_report(*, dispute: Dispute, language: str, actor: str, now: datetime) -> Report:
    # The PDF libraries are slow to load, and most processes never use them.
    from audit.disputes.report.sections import sections  # noqa: PLC0415
    from audit.pdf.document import render  # noqa: PLC0415

    if not check_texts(dispute, now=now):
        raise Refusal("dispute_altered", "The complaint or the explanation is no longer what the audit log recorded.")
    operator, exhibits = dispute.operator, gather(dispute, now)
    t = Translator(language, operator.time_zone)
    content = render(
        title=t("Dispute {number}: the record and the decision", number=dispute.number),
        author=operator.name,
        blocks=sections(t, dispute, exhibits, now),
        footer=t(
            "{operator} · Dispute {number} · Times in {zone}",
            operator=operator.name,
            number=dispute.number,
            zone=operator.time_zone,
        ),
        language=language,
        attachments={each.file_name: each.bundle for each in exhibits},
        now=now,
    )
    with transaction.atomic():
        exported = DISPUTE_EXPORTED(*about(dispute), language, hashlib.sha256(content).hexdigest())
        record_change(dispute, exported, actor=actor, now=now)
    return Report(f"{operator.slug}-case-{dispute.number}-{language}.pdf", content)


def report_response(report: Report) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(as_attachment=True, filename=report.file_name)}
    return HttpResponse(report.content, content_type="application/pdf", headers=headers)
