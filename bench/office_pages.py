"""Every list, filter, search and report of the back office, found by asking the admin site itself."""

from collections.abc import Iterator

from django.contrib import admin
from django.test import Client

from audit.reports.kinds.catalogue import REPORTS
from config.demo.casino import SLUG
from games.models import Round
from operators.admin.display import list_url, url_of
from operators.admin.pages import PAGES
from operators.admin.paths import with_operator
from operators.models import Operator
from wallets.models import Player

CHOICES_OF_A_FILTER = 6


def every_url(client: Client) -> list[str]:
    urls = [f"/admin/{page.route}" for page in PAGES if "<" not in page.route]
    for name, report in REPORTS.items():
        urls.append(f"/admin/reports/{name}/?from=2000-01-01")
        if "table" in report.filters:
            urls.append(f"/admin/reports/{name}/?from=2000-01-01&table=acite&currency=EUR")
    for model in admin.site._registry:
        urls += _of_list(client, model)
    return list(dict.fromkeys(map(_of_demo, urls)))


def _of_demo(url: str) -> str:
    return with_operator(url, Operator.objects.get(slug=SLUG))


def _of_list(client: Client, model) -> Iterator[str]:
    url = list_url(model)
    context = getattr(client.get(_of_demo(url)), "context_data", {})
    if not (listed := context.get("cl")):
        return
    yield url
    if listed.multi_page:
        yield f"{url}?p=2"
    for row in list(listed.result_list)[:1]:
        yield url_of(row)
    if listed.search_fields:
        terms = (Round.objects.earliest("pk").pk, Player.objects.earliest("pk").external_id, "nothing-like-it")
        yield from (list_url(model, q=term) for term in terms)
    for each in listed.filter_specs:
        choices = list(each.choices(listed))[1 : 1 + CHOICES_OF_A_FILTER]
        yield from (url + choice["query_string"] for choice in choices if "query_string" in choice)
