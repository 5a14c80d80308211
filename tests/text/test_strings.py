import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from termsieve.text import index as hashing
from termsieve.text.index import Index
from termsieve.text.strings import Spans, Strings

word_sets = st.sets(st.text("ab é中", max_size=20), max_size=120)
quick = settings(max_examples=150, derandomize=True, deadline=None)


@quick
@given(word_sets)
def test_order_is_pythons(words):
    words = list(words)
    strings = Strings.of(words)
    assert strings.take(strings.order()).tolist() == sorted(words)


def test_order_of_many_strings_with_a_long_common_start():
    words = [f"{'shared start ' * 3}{number}" for number in np.random.default_rng(0).permutation(60_000)]
    strings = Strings.of(words)
    assert strings.take(strings.order()).tolist() == sorted(words)


@quick
@given(word_sets, word_sets)
def test_union_merges_sorted_sets(left, right):
    left, right = sorted(left), sorted(right)
    merged, from_left, from_right = Strings.of(left).union(Strings.of(right))
    assert merged.tolist() == sorted({*left, *right})
    for words, positions in ((left, from_left), (right, from_right)):
        assert positions.tolist() == [words.index(word) if word in words else -1 for word in merged.tolist()]


def test_numbers_survive_growth():
    words = ["x" * (number % 40) + str(number) for number in range(100_000)]
    index = Index()
    assert (index.add(Strings.of(words * 2).spans()) == np.arange(200_000) % 100_000).all()
    assert index.strings.tolist() == words
    assert index.find(Strings.of([words[7], "absent", ""]).spans()).tolist() == [7, -1, -1]


def test_strings_with_the_same_hash_stay_apart():
    def folded(head):
        product = head * int(hashing._MIX) % 2**64
        return product ^ product >> 32

    # Two 16-byte strings whose second halves cancel the difference between their first.
    data = np.array([1, 0, 2, folded(1) ^ folded(2), 0, 0], "<u8").view(np.uint8)
    index = Index()
    assert index.add(Spans(data, np.array([0, 16, 0]), np.array([16, 32, 16]))).tolist() == [0, 1, 0]
    assert len(set(index._slots[::2][index._slots[1::2] > 0])) == 1


@quick
@given(word_sets, word_sets)
def test_search_finds_what_a_list_does(words, others):
    words = sorted(words)
    wanted = [*others, *words]
    expected = [words.index(word) if word in words else -1 for word in wanted]
    assert Strings.of(words).search(Strings.of(wanted)).tolist() == expected
