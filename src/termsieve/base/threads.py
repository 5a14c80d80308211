"""Sharing work among threads. Kernels release the GIL, so plain threads use every core."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from functools import cache
from numbers import Integral
from typing import TypeVar, cast

from termsieve.base.messages import Advance, InputError, Message, holding_messages, progress

Item = TypeVar("Item")
Result = TypeVar("Result")

# How many threads the current work may use; None is every core.
_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)


@cache
def _cores() -> int:
    """The cores that this process may use, under its affinity and its container's CPU quota."""
    from joblib import cpu_count  # slow to import, and predicting one text never asks

    return cpu_count()


def thread_count() -> int:
    """How many threads the current work may use."""
    return _limit.get() or _cores()


class using_threads:
    """Limit the threads inside a `with` block. As in scikit-learn, -1 is every core, -2 all but one, and None is 1.

    Negative numbers count from the limit that is already in force. It is a class because a generator-based context
    manager would add to the time of every single prediction.
    """

    def __init__(self, n_jobs: int | None) -> None:
        if n_jobs is None:
            n_jobs = 1
        if not isinstance(n_jobs, (int, Integral)) or n_jobs == 0:
            raise InputError(f"n_jobs must be a number of threads, or -1 for every core; got {n_jobs!r}.")
        if n_jobs == -1:
            self._count = _limit.get()
        elif n_jobs < 0:
            self._count = max(thread_count() + 1 + int(n_jobs), 1)
        else:
            self._count = int(n_jobs)

    def __enter__(self) -> None:
        self._token = _limit.set(self._count)

    def __exit__(self, *error: object) -> None:
        _limit.reset(self._token)


def share(
    work: Callable[[Iterator[Item]], Result], items: Sequence[Item], doing: str = "Working", together: bool = True
) -> list[Result]:
    """Call `work` once on each thread, with an iterator that takes from the items until none is left.

    Returns each call's result, in no set order. `doing` names the work in a progress bar. Unless the items go
    `together`, there is only one call, and it may use the threads itself. After an error no more items are handed out.
    """
    if len(items) < 2:
        return [work(iter(items))]
    waiting = deque(items)
    results: list[Result] = []
    errors: list[BaseException] = []
    if together:
        n_threads = min(thread_count(), len(items))
        threads_within_work = thread_count() // n_threads
    else:
        n_threads = 1
        threads_within_work = thread_count()

    def take(advance: Advance) -> Iterator[Item]:
        while not errors:
            try:
                item = waiting.popleft()
            except IndexError:  # none is left; asking first would race with the other threads
                return
            yield item
            advance(1)

    def run(advance: Advance) -> None:
        try:
            with using_threads(threads_within_work):
                results.append(work(take(advance)))
        except BaseException as error:  # raised below, on the calling thread
            errors.append(error)

    with progress(doing, len(items)) as advance:
        # Threads end with the call, which keeps the process safe to fork.
        others = [threading.Thread(target=run, args=(advance,), daemon=True) for _ in range(n_threads - 1)]
        for thread in others:
            thread.start()
        run(advance)
        for thread in others:
            thread.join()
    if errors:
        raise errors[0]
    return results


def parallel_map(
    function: Callable[[Item], Result], items: Sequence[Item], doing: str = "Working", together: bool = True
) -> list[Result]:
    """`[function(item) for item in items]`, on every thread if the items go `together`."""
    results: dict[int, Result] = {}

    def work(positions: Iterator[int]) -> None:
        for position in positions:
            results[position] = function(items[position])

    share(work, range(len(items)), doing, together)
    return [results[position] for position in range(len(items))]


def side_by_side(first: Callable[[], Item], second: Callable[[], Result], together: bool = True) -> tuple[Item, Result]:
    """The results of two jobs that each need only one thread. Unless they go `together`, one follows the other."""
    jobs: list[Callable[[], object]] = [first, second]
    results = parallel_map(lambda job: job(), jobs, together=together)
    return cast(Item, results[0]), cast(Result, results[1])


def read_ahead(items: Iterable[Item]) -> Iterator[Item]:
    """Yield the items, of which none may be None, while another thread, if one may be used, fetches the next."""
    if thread_count() == 1:
        yield from items
        return
    iterator = iter(items)

    def fetch() -> Item | None:
        return next(iterator, None)

    with ThreadPoolExecutor(1) as reader:
        item = reader.submit(fetch).result()
        while item is not None:
            coming = reader.submit(fetch)
            yield item
            item = coming.result()


def two_at_a_time(function: Callable[[Item], Result], items: Iterable[Item]) -> Generator[Result, None, None]:
    """`map`, with two calls under way that have half of the threads each. One fills the gaps that the other leaves.

    No item may be None. Close it if it is not used up, or the garbage collector may do so on a thread of its pool.
    """
    n_threads = thread_count()
    if n_threads == 1:
        yield from map(function, items)
        return

    def run(item: Item, own_threads: int) -> tuple[Result, list[Message]]:
        with using_threads(own_threads), holding_messages() as messages:
            return function(item), messages

    def finish(call: Future[tuple[Result, list[Message]]]) -> Result:
        result, messages = call.result()
        for message in messages:
            message.say()
        return result

    iterator = iter(items)

    def fetch() -> Item | None:
        with using_threads(1):  # the calls run meanwhile, so reading further ahead would only take memory
            return next(iterator, None)

    calls: deque[Future[tuple[Result, list[Message]]]] = deque()
    with ThreadPoolExecutor(2) as pool:
        for item in iter(fetch, None):
            own_threads = n_threads // 2 if calls else n_threads  # the first item may be the only one
            calls.append(pool.submit(run, item, own_threads))
            if len(calls) == 2:
                yield finish(calls.popleft())
        yield from map(finish, calls)


def follow_behind(items: Iterable[Item], take_in: Callable[[Item], None]) -> None:
    """Call `take_in` on the items in order, on another thread if one may be used, while this one makes the next."""
    if thread_count() == 1:
        for item in items:
            take_in(item)
        return
    with ThreadPoolExecutor(1) as follower:
        last_call = None
        for item in items:
            if last_call is not None:
                last_call.result()
            last_call = follower.submit(copy_context().run, take_in, item)
        if last_call is not None:
            last_call.result()
