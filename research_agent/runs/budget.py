"""Hard limits on a run's time and cost."""

import concurrent.futures
import contextlib
import threading
import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, InvalidStateError
from typing import Any

from research_agent.errors import BudgetError
from research_agent.i18n import tr
from research_agent.threads import WAKE_SECONDS


class Budget:
    """`reached` says whether a limit has held the run back, so that a resume can take it further."""

    def __init__(self, seconds: float, max_cost: float | None, spent: float = 0.0) -> None:
        self.reached = False
        self._seconds, self._deadline = seconds, time.monotonic() + seconds
        self._max_cost, self._spent = max_cost, spent
        self._reserved: list[float] = []
        self._stopped: Future[None] = Future()
        self._money = threading.Condition()

    @property
    def stopped(self) -> bool:
        return self._stopped.done()

    def stop(self) -> None:
        """End the run: whoever waits is woken, and work that is still in the background starts nothing more."""
        with contextlib.suppress(InvalidStateError):
            self._stopped.set_result(None)

    def exceeded(self, message: str) -> BudgetError:
        """The error to raise at any limit."""
        self.reached = True
        return BudgetError(message)

    def seconds_left(self) -> float:
        """Raises BudgetError when none are."""
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise self.exceeded(tr("The time limit of {seconds:g} s (--timeout) was reached.", seconds=self._seconds))
        if self.stopped:
            raise BudgetError(tr("The run has ended."))
        return left

    def sleep(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (left := min(self.seconds_left(), end - time.monotonic())) > 0:
            concurrent.futures.wait([self._stopped], min(left, WAKE_SECONDS))

    def wait_for(self, future: Future[Any], grace: float) -> None:
        """Raises BudgetError unless `future` is done by the deadline, or `grace` seconds after it."""
        try:
            while not future.done():
                concurrent.futures.wait(
                    [future, self._stopped], min(self.seconds_left(), WAKE_SECONDS), FIRST_COMPLETED
                )
        except BudgetError:
            concurrent.futures.wait([future, self._stopped], grace, FIRST_COMPLETED)
            if not future.done():
                raise

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """The time that the user takes to answer a question is not the run's."""
        began = time.monotonic()
        yield
        self._deadline += time.monotonic() - began

    @contextlib.contextmanager
    def reserving(self, least: float, most: float) -> Iterator[float]:
        """Set dollars aside for one call, so that calls side by side cannot pass the cap together."""
        with self._money:
            # A call under way will give back most of what it set aside.
            while self._reserved and self._available() < most:
                self._money.wait(self.seconds_left())
            granted = min(most, self._available())
            if granted < least:
                raise self.exceeded(
                    tr("The next model call could pass the cost limit of ${cost:g} (--max-cost).", cost=self._max_cost)
                )
            self._reserved.append(granted)
        try:
            yield granted
        finally:
            with self._money:
                self._reserved.remove(granted)
                self._money.notify_all()

    def spend(self, dollars: float) -> None:
        with self._money:
            self._spent += dollars

    def _available(self) -> float:
        return float("inf") if self._max_cost is None else self._max_cost - self._spent - sum(self._reserved)
