from typing import Any

from config.reencryption import reencrypt_all
from core.commands import CutcardCommand


class Command(CutcardCommand):
    help = "Encrypt seeds and stored secrets again, under the first keys of CUTCARD_SEED_KEYS and CUTCARD_SECRET_KEY."

    def run(self, **options: Any) -> None:
        with self.progress("Encrypting", None) as advance:
            written = reencrypt_all(on_progress=advance)
        self.report({"written": written}, f"{written:,} values are under the newest keys. The others can be dropped.")
