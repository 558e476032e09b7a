"""Posting alerts to a webhook, in order, each at least once. Watching never waits for it."""

import json
import os
import sys
import threading
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import requests

from autotelic.errors import RunError
from autotelic.recipes.watching import AlertSettings, check_webhook
from autotelic.storage import journal
from autotelic.storage.durable import replace_file
from autotelic.storage.folder import RunFolder

_VARIABLE = "AUTOTELIC_WEBHOOK"
_TEXT = "{camera} saw something new at pan {direction[pan]:.0f}, tilt {direction[tilt]:.0f}, {time}"
_TIMEOUT, _POLL, _LONGEST_WAIT, _LAST_CHANCE = 5, 0.2, 30, 10
_BUCKET_POLL = 2


def address(settings: AlertSettings) -> str:
    """Return the webhook's URL, or nothing."""
    if url := settings.webhook or os.environ.get(_VARIABLE, ""):
        check_webhook(_VARIABLE, url)
    return url


@contextmanager
def delivering(folder: RunFolder, url: str) -> Iterator[None]:
    """Post what is waiting, and all that comes during the block."""
    courier = _Courier(folder, url)
    thread = threading.Thread(target=courier.run, daemon=True)
    thread.start()
    try:
        yield
    finally:
        courier.closing.set()
        thread.join(_LAST_CHANCE)
        waiting = 0
        with suppress(OSError, RunError):  # The run's own error says more.
            waiting = sum(1 for _ in journal.lines(folder.alerts, courier.sent))
        if waiting:
            _say(
                f"{waiting:,} alert{'s have' if waiting > 1 else ' has'} not reached the webhook. "
                f"All are in {folder.alerts}, and `autotelic resume` sends them."
            )


class _Courier:
    def __init__(self, folder: RunFolder, url: str) -> None:
        self._folder, self._url, self.closing = folder, url, threading.Event()
        self._mark = folder.alerts.with_suffix(".sent")
        self.sent = int(self._mark.read_text()) if self._mark.exists() else 0

    def run(self) -> None:
        wait, host = _POLL, urlsplit(self._url).hostname
        while True:
            last = self.closing.is_set()
            try:
                problem = self._catch_up()
            except (OSError, RunError) as error:
                problem = f"waits for the run's storage ({type(error).__name__})"
            if problem and wait == _POLL:
                _say(f"The webhook at {host} {problem}. Alerts are kept, and sent when it is back.")
            elif not problem and wait > _POLL:
                _say(f"The webhook at {host} is back.")
            if last:
                return
            wait = min(2 * wait, _LONGEST_WAIT) if problem else _POLL
            # A bucket charges for each look.
            self.closing.wait(wait if isinstance(self._mark, Path) else max(wait, _BUCKET_POLL))

    def _catch_up(self) -> str:
        """Return what went wrong. An exception's text would hold the URL, which may be secret."""
        for line in journal.lines(self._folder.alerts, self.sent):
            record = json.loads(line)
            record["text"] = _TEXT.format_map(record)  # What chat services show.
            with suppress(OSError, ValueError):  # It has expired, or is not the run's own.
                picture = self._folder.alert_picture(record["frame"]).read_bytes()
                record["jpeg"] = b64encode(picture).decode()
            try:
                answer = requests.post(
                    self._url, json=record, timeout=_TIMEOUT, allow_redirects=False
                )
            except requests.RequestException as error:
                return f"does not answer ({type(error).__name__})"
            if not 200 <= answer.status_code < 300:
                return f"answers {answer.status_code}"
            self.sent += len(line)
            with suppress(OSError):  # Without the mark, a resumed run only repeats some.
                replace_file(self._mark, str(self.sent).encode())
        return ""


def _say(message: str) -> None:
    print(message, file=sys.stderr)
