from focuscrawl.focus.refit_schedule import RefitSchedule


def schedule_after(pages):
    now = [0.0]
    schedule = RefitSchedule(lambda: now[0])
    for _ in range(pages):
        schedule.count_page()
    return schedule, now


def test_a_young_crawl_encodes_new_links_at_once():
    schedule, _ = schedule_after(199)
    schedule.count_encoded(5)
    assert schedule.is_careful
    assert schedule.may_encode()


def test_an_older_crawl_gathers_links_after_a_small_batch():
    schedule, now = schedule_after(200)
    schedule.count_encoded(5)
    assert not schedule.may_encode()
    now[0] += 2
    assert schedule.may_encode()


def test_a_backlog_of_links_is_encoded_without_a_pause():
    schedule, _ = schedule_after(200)
    for names in (256, 0):
        schedule.count_encoded(names)
        assert schedule.may_encode()
