"""The page on which a person sets up their second factor."""

import textwrap
from base64 import b32encode

import django_otp
import segno
from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from operators.admin.access import EVERYONE, staff_of
from operators.admin.forms import OfficeForm
from operators.admin.pages import page, show
from operators.refusals import Refusal
from operators.staff.logins import confirm_device, has_two_factor, new_device

TITLE, _TEMPLATE = "Two-factor login", "staff/two_factor.html"


class CodeForm(OfficeForm):
    code = forms.CharField(max_length=32, widget=forms.TextInput({"autocomplete": "one-time-code"}))


@page("two-factor/", name="two-factor", title=TITLE, roles=EVERYONE)
def two_factor(request: HttpRequest) -> HttpResponse:
    staff = staff_of(request)
    if has_two_factor(staff):
        return show(request, _TEMPLATE, title=TITLE)
    device = new_device(staff)
    form = CodeForm(request.POST if request.method == "POST" else None, request=request)
    try:
        if form.is_valid():
            codes = confirm_device(staff=staff, device=device, code=form.cleaned_data["code"], now=timezone.now())
            django_otp.login(request, device)
            return show(request, _TEMPLATE, title=TITLE, codes=codes)
    except Refusal as refusal:
        form.refuse(refusal)
    qr = segno.make(device.config_url).svg_data_uri(light="#fff", omitsize=True)
    key = " ".join(textwrap.wrap(b32encode(device.bin_key).decode(), 4))
    return show(request, _TEMPLATE, title=TITLE, form=form, qr=qr, key=key, required=settings.TWO_FACTOR_REQUIRED)
