from focuscrawl.records import Ending, Outcome


class Unreadable(Exception):
    """A response gives no page. `ending` is UNREADABLE, UNSUPPORTED or OVER_LIMIT, with the reason."""

    def __init__(self, reason: str, outcome: Outcome = Outcome.UNREADABLE) -> None:
        super().__init__(reason)
        self.ending = Ending(outcome, reason)
