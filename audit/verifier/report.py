"""A story and its checks, for a terminal or a program."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from audit.verifier.differences import Verdict
from audit.verifier.story import Story
from core.money import format_money

_MARKS = {True: "passed", False: "FAILED", None: "not made"}


def story_lines(story: Story) -> Iterator[str]:
    yield f"Round {story.round_id}" + (f", {story.steps[0].time:%Y-%m-%d} (times are UTC)" if story.steps else "")
    for step in story.steps:
        line = f"  {step.time:%H:%M:%S}.{step.time.microsecond // 1000:03}  {step.text}"
        if step.amount is not None and step.balance is not None and step.currency:
            line += f" Balance: {format_money(step.balance, step.currency)}."
        yield printable(line)
    for shoe in story.shoes:
        yield ""
        yield printable(f"Shoe {shoe.commitment}, from position {shoe.position}")
        yield f"  client seed  {shoe.client_seed!r}"
        yield f"  server seed  {shoe.server_seed or 'not shown: the shoe is still being dealt'}"
    yield ""
    yield from check_lines(story.checks)


def check_lines(checks: Sequence[Verdict]) -> Iterator[str]:
    for check in checks:
        yield f"  {_MARKS[check.passed]:8}  {check.name:10}  {check.title}"
        if check.detail:
            yield printable(f"{'':24}{check.detail}")


def story_json(story: Story) -> dict[str, Any]:
    steps = [
        {"time": f"{step.time:%Y-%m-%dT%H:%M:%S.%f}Z", "kind": step.kind, "by": step.by, "text": step.text}
        for step in story.steps
    ]
    checks, shoes = [asdict(check) for check in story.checks], [asdict(shoe) for shoe in story.shoes]
    return {"round": story.round_id, "checks": checks, "shoes": shoes, "steps": steps}


def printable(text: str) -> str:
    """Text from a file must not steer the terminal, or forge a line."""
    return "".join(each if each.isprintable() or each == "\u00a0" else ascii(each)[1:-1] for each in text)
