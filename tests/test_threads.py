import threading

import pytest

from termsieve.base.messages import TermsieveWarning, warn
from termsieve.base.threads import parallel_map, thread_count, two_at_a_time, using_threads


def test_two_at_a_time_overlaps_its_calls_and_keeps_their_order():
    second_has_ended = threading.Event()

    def square(number):
        if number == 0:
            assert second_has_ended.wait(30)
        second_has_ended.set()
        return number**2

    with using_threads(2):
        assert list(two_at_a_time(square, range(7))) == [number**2 for number in range(7)]


def test_two_at_a_time_passes_on_warnings_and_errors():
    def work(number):
        warn(f"item {number}")
        return 1 / number

    with using_threads(2), pytest.warns(TermsieveWarning, match="item 1") as caught, pytest.raises(ZeroDivisionError):
        list(two_at_a_time(work, [1, 0, 2]))
    assert caught[0].filename == __file__


def test_threads_that_the_items_leave_over_are_theirs_to_use():
    with using_threads(7):
        assert parallel_map(lambda _: thread_count(), range(3)) == [2, 2, 2]
        assert set(parallel_map(lambda _: thread_count(), range(30))) == {1}
