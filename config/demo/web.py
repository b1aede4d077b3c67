"""The web process outside production, which is also the seamless demo's wallet."""

from asgiref.typing import ASGI3Application
from django.utils.module_loading import import_string

from config import asgi


def create_application() -> ASGI3Application:
    application = asgi.create_application()
    # By name, since models cannot be imported before Django is set up.
    with_wallet: ASGI3Application = import_string("config.demo.seamless.DemoWallet")(application)
    return with_wallet
