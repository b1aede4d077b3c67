"""Two-factor login (django-otp), lock-out (django-axes), and the events of both."""

from datetime import datetime

from axes.utils import reset
from django.db import transaction
from django_otp import devices_for_user
from django_otp.models import Device
from django_otp.plugins.otp_static.models import StaticDevice, StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

from events.formats import Json
from events.journal import Journal
from operators.models import Operator, Staff
from operators.refusals import Invalid

RECOVERY_CODES = 8


@transaction.atomic
def note(staff: Staff, kind: str, body: Json | None = None, *, actor: str = "", now: datetime) -> None:
    """An event about a person, for each operator that they work for. By default it is their own act."""
    journal = Journal(now)
    for operator in Operator.objects.all() if staff.is_superuser else staff.operators.all():
        journal.add(operator.stream, kind, {"staff": staff.actor} | (body or {}), actor=actor or staff.actor)
    journal.write()


def unlock(staff: Staff) -> None:
    reset(username=staff.username)


def has_two_factor(staff: Staff) -> bool:
    return bool(TOTPDevice.objects.filter(user=staff, confirmed=True).exists())


def forget_two_factor(staff: Staff) -> None:
    TOTPDevice.objects.filter(user=staff).delete()
    StaticDevice.objects.filter(user=staff).delete()


@transaction.atomic
def device_that_gave(*, staff: Staff, code: str) -> Device | None:
    """A code from the app, or a recovery code. Each works once."""
    code = _plain(code)
    kind = TOTPDevice if code.isdecimal() and len(code) == 6 else StaticDevice
    devices = (device for device in devices_for_user(staff, for_verify=True) if isinstance(device, kind))
    return next((device for device in devices if device.verify_token(code)), None)


def new_device(staff: Staff) -> TOTPDevice:
    """The same one until it is confirmed, so that a page which is loaded again shows the same QR code."""
    unconfirmed = TOTPDevice.objects.filter(user=staff, confirmed=False).first()
    return unconfirmed or TOTPDevice.objects.create(user=staff, name="App", confirmed=False)


@transaction.atomic
def confirm_device(*, staff: Staff, device: TOTPDevice, code: str, now: datetime) -> list[str]:
    """Returns the recovery codes."""
    if not device.verify_token(_plain(code)):
        raise Invalid({"code": "This is not the code that the app shows now. Check the phone's clock."})
    device.confirmed = True
    device.save()
    spare = StaticDevice.objects.create(user=staff, name="Recovery codes")
    note(staff, "two_factor.set", now=now)
    return [spare.token_set.create(token=StaticToken.random_token()).token for _ in range(RECOVERY_CODES)]


def _plain(code: str) -> str:
    return "".join(code.lower().replace("-", " ").split())
