from contextlib import suppress
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.disputes.finding.moments import read_moment

MALTA, FRIDAY = ZoneInfo("Europe/Malta"), date(2026, 12, 25)


def windows(text):
    found = read_moment(text, today=FRIDAY, zone=MALTA)
    return ", ".join(f"{each.start.astimezone(MALTA):%d.%m %H:%M}-{each.end.astimezone(MALTA):%H:%M}" for each in found)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("last night around eleven", "24.12 22:00-00:00"),
        ("  Last Night, at about 11 o’clock. ", "24.12 22:00-00:00"),
        ("elevenish last night", "24.12 22:00-00:00"),
        ("last night at 1", "25.12 00:00-02:00"),
        ("last night just before midnight", "24.12 23:00-01:00"),
        ("last night", "24.12 18:00-06:00"),
        ("yesterday", "24.12 00:00-00:00"),
        ("yesterday 11 P.M.", "24.12 22:00-00:00"),
        ("yesterday at half past nine in the evening", "24.12 21:00-22:00"),
        ("this morning, quarter to eight", "25.12 07:15-08:15"),
        ("today at noon", "25.12 11:00-13:00"),
        ("the day before yesterday 23.15", "23.12 22:45-23:45"),
        ("3 days ago in the afternoon", "22.12 12:00-18:00"),
        ("Tuesday between 9 and 10pm", "22.12 20:45-22:15"),
        ("tues 21:00-21:30", "22.12 20:45-21:45"),
        ("last friday from 11pm to 1am", "18.12 22:45-01:15"),
        ("Thursday 24th of December 2026, 23:15:07", "24.12 22:45-23:45"),
        ("Dec 24 09:15", "24.12 08:45-09:45"),
        ("24.12.2026 23:15", "24.12 22:45-23:45"),
        ("12/24 11:15pm", "24.12 22:45-23:45"),
        ("2026-12-24T22:15:00.123Z", "24.12 22:45-23:45"),
        ("2026-12-24T23:15:00+02:00", "24.12 21:45-22:45"),
        ("last weekend", "19.12 00:00-00:00"),
        # Both readings are searched.
        ("yesterday around eleven", "24.12 10:00-12:00, 24.12 22:00-00:00"),
        ("23:15", "24.12 22:45-23:45, 25.12 22:45-23:45"),
        ("03/04 9pm", "04.03 20:00-22:00, 03.04 20:00-22:00"),
        ("Friday 9pm", "18.12 20:00-22:00, 25.12 20:00-22:00"),
        ("tonight at eleven", "24.12 22:00-00:00, 25.12 22:00-00:00"),
    ],
)
def test_times_as_people_give_them(text, expected):
    assert windows(text) == expected


def test_a_date_without_a_year_is_the_latest_one():
    [window] = read_moment("31 Dec", today=date(2027, 1, 2), zone=UTC)
    assert window.start == datetime(2026, 12, 31, tzinfo=UTC)


def test_an_hour_that_came_twice_is_searched_twice():
    [window] = read_moment("25 Oct 02:30", today=FRIDAY, zone=MALTA)
    assert (window.start, window.end) == tuple(datetime(2026, 10, 25, hour, tzinfo=UTC) for hour in (0, 2))


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("yesterday after dinner", "“dinner”"),
        ("last month", "“month”"),
        ("yesterday 25:00", "25:00 is no time"),
        ("30 Feb", "no such day"),
        ("2031-01-01", "no such day"),
        ("around", "no day and no time"),
    ],
)
def test_what_cannot_be_read_is_named(text, fault):
    with pytest.raises(ValueError, match=fault):
        windows(text)


WORDS = ["last", "night", "friday", "dec", "00", "11", "24", "9999", "pm", "to", "quarter", "utc", *"0:/.-+z٣²\0"]


@given(st.lists(st.sampled_from(WORDS), max_size=7), st.sampled_from(["", " "]))
def test_any_text_gives_ordered_windows_or_a_refusal(words, between):
    with suppress(ValueError):
        edges = [edge for each in read_moment(between.join(words), today=FRIDAY, zone=MALTA) for edge in each[:2]]
        assert edges and edges == sorted(edges)
