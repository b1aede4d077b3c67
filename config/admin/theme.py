"""The settings of django-unfold."""

from django.urls import reverse_lazy

_FELT = {
    "50": "oklch(97.9% .021 166)",
    "100": "oklch(95% .052 163)",
    "200": "oklch(90.5% .093 164)",
    "300": "oklch(84.5% .143 165)",
    "400": "oklch(76.5% .177 163)",
    "500": "oklch(69.6% .17 162)",
    "600": "oklch(50.8% .118 166)",
    "700": "oklch(45% .1 166)",
    "800": "oklch(40% .088 167)",
    "900": "oklch(35% .072 169)",
    "950": "oklch(26.2% .051 173)",
}

UNFOLD = {
    "SITE_TITLE": "Cutcard",
    "SITE_HEADER": "Cutcard",
    "SITE_SYMBOL": "playing_cards",
    "SITE_URL": None,
    "SITE_FAVICONS": [{"href": "/static/office/icon.svg", "rel": "icon", "type": "image/svg+xml"}],
    "SHOW_HISTORY": False,
    "SHOW_VIEW_ON_SITE": False,
    "ACCOUNT": {
        "navigation": [
            {"title": "Change password", "link": reverse_lazy("admin:password_change")},
            {"title": "Two-factor login", "link": reverse_lazy("admin:two-factor")},
        ]
    },
    "COLORS": {"primary": _FELT},
    "STYLES": ["/static/office/office.css"],
}
