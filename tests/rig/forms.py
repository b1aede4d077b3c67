"""The links and forms of a page, read from its HTML, and each form filled in without knowing what it is for."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urljoin

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone


@dataclass
class Form:
    method: str
    action: str
    controls: list = field(default_factory=list)  # the attributes of each
    buttons: list = field(default_factory=list)  # what each adds to the fields

    def filled(self, words=()):
        """As the page has it. An empty control gets the `words` whose key is in its name or, if it must, any value."""
        fields = {}
        for control in self.controls:
            name, type = control["name"], control.get("type", "text")
            if type in ("checkbox", "radio"):
                group = [each for each in self.controls if each["name"] == name]
                ticked = [each for each in group if "checked" in each] or (group[:1] if "value" in control else [])
                fields[name] = [each.get("value", "on") for each in ticked]
            elif type == "hidden" or control.get("value"):
                fields.setdefault(name, []).append(control.get("value", ""))
            elif type == "file":
                fields[name] = SimpleUploadedFile("statement.csv", b"reference,amount\nzed,1.00\n")
            elif known := [text for key, text in dict(words).items() if key in name and control["tag"] == "input"]:
                fields[name] = known[0]
            else:
                fields[name] = _any_value(control) if "required" in control else control.get("options", [""])[0]
        return fields


def _any_value(control):
    usual = {"email": "new@example.com", "date": str(timezone.localdate()), "number": control.get("min", "2")}
    return next(filter(None, control.get("options", ())), usual.get(control.get("type"), "2"))


class Page(HTMLParser):
    def __init__(self, response):
        super().__init__()
        self.url, self.links, self.forms = response.wsgi_request.get_full_path(), [], []
        self._form = self._open = None
        self.feed(response.content.decode())

    def handle_starttag(self, tag, attributes):
        found = {name: value or "" for name, value in attributes}
        self.links += [urljoin(self.url, found[name]) for name in ("href", "hx-get") if name in found]
        if tag == "form":
            self._form = Form(found.get("method", "get").lower(), urljoin(self.url, found.get("action", "")))
            self.forms.append(self._form)
        elif self._form and tag == "button":
            self._form.buttons.append({found["name"]: found["value"]} if "name" in found else {})
        elif self._form and tag in ("input", "select", "textarea") and "name" in found:
            self._form.controls.append(control := found | {"tag": tag})
            self._open = None if tag == "input" else control
        elif tag == "option" and self._open:
            self._open.setdefault("options", []).append(found["value"])
            if "selected" in found:
                self._open["value"] = found["value"]

    def handle_data(self, text):
        if self._open and self._open["tag"] == "textarea" and text.strip():
            self._open["value"] = text.strip()

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self._open = None
        elif tag == "form":
            self._form = None
