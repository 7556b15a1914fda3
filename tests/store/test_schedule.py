from pathlib import Path

import pytest

from focuscrawl.database import Database
from focuscrawl.store.schedule import DAY, HOUR, Intervals, Schedule, Version

PAGE = 1


@pytest.fixture
def db():
    database = Database(Path(":memory:"))
    yield database
    database.close()


@pytest.fixture
def schedule(db):
    opened = Schedule(db, Intervals())
    opened.add(PAGE, "http://clay.test/", 0.0, Version(7))
    return opened


def due(schedule, now):
    return [page.key for page in schedule.due(now)]


def visit_when_due(schedule, changes):
    """The interval that follows each visit."""
    intervals = []
    for changed in changes:
        now = schedule.next_due()
        schedule.revisited(PAGE, now, Version(), changed=changed)
        intervals.append(schedule.next_due() - now)
    return intervals


def test_a_new_page_is_due_for_the_next_daily_run(schedule):
    assert (due(schedule, 12 * HOUR), due(schedule, DAY - HOUR)) == ([], [PAGE])


def test_the_interval_follows_the_page_within_its_bounds(schedule):
    quiet = visit_when_due(schedule, [False] * 40)
    assert DAY < quiet[0] < quiet[1] < quiet[2]
    assert quiet[-1] == pytest.approx(30 * DAY)

    restless = visit_when_due(schedule, [True] * 40)
    assert restless == sorted(restless, reverse=True)
    assert restless[4] < 15 * DAY
    assert HOUR <= restless[-1] < 2 * DAY


def test_early_visits_that_find_nothing_prove_nothing(schedule):
    for second in range(100):
        schedule.revisited(PAGE, second, Version(), changed=False)
    assert due(schedule, DAY) == [PAGE]


def test_a_clock_that_goes_back_does_no_harm(schedule):
    schedule.revisited(PAGE, DAY, Version(), changed=False)
    schedule.revisited(PAGE, 0.0, Version(), changed=True)
    assert HOUR < schedule.next_due() < 2 * DAY


def test_new_bounds_apply_at_once_and_leave_room_to_adapt(db, schedule):
    assert due(Schedule(db, Intervals(7 * DAY, 30 * DAY)), 6 * DAY) == []
    brisk = Schedule(db, Intervals(60, HOUR))
    assert due(brisk, HOUR) == [PAGE]
    assert visit_when_due(brisk, [True] * 3)[-1] < 0.6 * HOUR


def test_a_failure_is_tried_again_at_once_and_then_ever_later(schedule):
    waits = []
    for _ in range(4):
        schedule.failed(PAGE, 100.0)
        waits.append(schedule.next_due() - 100)
    assert waits == [0, HOUR, 2 * HOUR, 4 * HOUR]
    schedule.revisited(PAGE, 200.0, Version(), changed=False)
    assert (due(schedule, 5 * HOUR), schedule.failures(PAGE)) == ([], 0)


def test_a_sitemap_date_is_held_against_the_last_one_or_else_the_visit(schedule):
    schedule.add(2, "http://clay.test/2", 0.0, Version())
    assert schedule.note_lastmods({PAGE: -9 * DAY, 2: 5.0, 3: 5.0}) == due(schedule, 10) == [2]
    schedule.revisited(2, 1.0, Version(), changed=True)
    assert schedule.note_lastmods({PAGE: -8 * DAY, 2: 5.0}) == due(schedule, 10) == [PAGE]


def test_a_sitemap_that_cries_wolf_is_ignored_until_the_page_changes(schedule):
    heeded = []
    for now in range(1, 7):
        heeded.append(bool(schedule.note_lastmods({PAGE: now})))
        schedule.revisited(PAGE, now, Version(), changed=now == 5)
    assert heeded == [True, True, True, False, False, True]
