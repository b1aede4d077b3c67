from config.settings import *  # noqa: F403
from config.settings import INSTALLED_APPS

INSTALLED_APPS = [*INSTALLED_APPS, "bench.floor", "mptt", "hordak"]
ROOT_URLCONF = "bench.floor.urls"
