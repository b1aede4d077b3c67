from typing import Any

from django.core.management.base import CommandParser
from django.utils import timezone

from core.commands import ACTOR, BadInput, CutcardCommand
from operators.alerts.mail import delivery_note
from operators.command_options import operator_named
from operators.models import Staff
from operators.staff.invitations import account_of, invite


class Command(CutcardCommand):
    help = "Invite a person to the back office. For one who is there already, the link resets password and two-factor."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--operator", required=True, metavar="SLUG")
        parser.add_argument("--role", type=str.lower, choices=Staff.Role.values, help="by default the one they have")

    def run(self, *, email: str, operator: str, role: str | None, **options: Any) -> None:
        found = operator_named(operator)
        account = account_of(email.strip())
        if not (role := role or (account.role if account else None)):
            raise BadInput("--role: a new person needs one")
        url = invite(operator=found, email=email, role=role, actor=ACTOR, now=timezone.now())
        self.report({"url": url}, f"{delivery_note()} The link works once: {url}")
