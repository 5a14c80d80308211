"""Scoring one short ASCII text, as a server does, in a single call.

For one text, making arrays and calling kernels from Python takes longer than the kernels do. So the kernels that
score a batch are chained here, in arrays that are kept from text to text.
"""

from typing import NamedTuple, TypeGuard

import numpy as np

from termsieve.base.arrays import Array
from termsieve.base.compiled import kernel, with_fixed_types
from termsieve.base.limits import MAX_TOKEN_BYTES
from termsieve.learning.linear import Scorer, find_best, score_rows
from termsieve.learning.weighting import tfidf_settings, weigh_rows
from termsieve.model.encoder import Encoder
from termsieve.text.elisions import elision_keys
from termsieve.text.known_terms import TermTables, TokenRoom, count_tokens
from termsieve.text.scan import NO_TABLE, SPARE_KINDS, SPARE_SPANS, find_pieces, longest_span

_MOST_CHARACTERS = 30_000
_NOT_SCORED = -1


def is_one_short_text(texts: object) -> TypeGuard[list[str]]:
    """Whether it is a list of one text that `OneTextScorer` has room for."""
    if type(texts) is not list or len(texts) != 1:
        return False
    text = texts[0]
    return type(text) is str and text.isascii() and len(text) <= _MOST_CHARACTERS


class _Settings(NamedTuple):
    """The arguments of each step that are the same for every text."""

    no_table: Array
    lowercase: bool
    elisions: Array
    endings: Array
    idf: Array
    sublinear: bool
    is_single: Array
    unknown_square: float
    blocks: Array
    step: float
    intercepts: Array
    commonest_class: int


class _Room(NamedTuple):
    """What each step but counting writes. Pages that no text has reached cost nothing."""

    data: Array
    offsets: Array
    kinds: Array
    starts: Array
    ends: Array
    token_offsets: Array
    weights: Array
    scores: Array
    classes: Array


class OneTextScorer:
    """Threads may share it: each borrows arrays of its own."""

    def __init__(self, encoder: Encoder, scorer: Scorer, commonest_class: int) -> None:
        options = encoder.options
        elisions, endings = elision_keys(options.rules)
        idf, sublinear, is_single, unknown_square = tfidf_settings(encoder.weighting, encoder.idf, encoder.unknown)
        blocks, step, intercepts = scorer.arrays
        self._settings = _Settings(
            no_table=NO_TABLE,
            lowercase=options.lowercase,
            elisions=elisions,
            endings=endings,
            idf=idf,
            sublinear=sublinear,
            is_single=is_single,
            unknown_square=unknown_square,
            blocks=blocks,
            step=step,
            intercepts=intercepts,
            commonest_class=commonest_class,
        )
        self._known = encoder.known_wide_terms.tables
        self._score_text = with_fixed_types(_score_text)
        self._n_terms = len(encoder.terms)
        self._spare_rooms: list[tuple[TokenRoom, _Room]] = []

    @classmethod
    def of(cls, encoder: Encoder, scorer: Scorer, commonest_class: int) -> "OneTextScorer | None":
        """None if the model takes a step that is not in the chain."""
        options = encoder.options
        is_chained = options.is_wide and encoder.weighting in ("tfidf", "sublinear")
        if not is_chained or options.stop_words or options.clean:
            return None
        return cls(encoder, scorer, commonest_class)

    def best_class(self, text: str) -> int | None:
        """The number of the likeliest class. None if the text has a word over the limit, which takes a warning."""
        rooms = self._borrow_rooms()
        best = self._score_text(text.encode(), self._settings, self._known, *rooms)
        self._spare_rooms.append(rooms)
        return None if best == _NOT_SCORED else best

    def scores(self, text: str) -> tuple[Array, Array] | None:
        """The scores, of shape (1, at least the classes), and whether the text has a term, of shape (1,). Or None."""
        token_room, room = self._borrow_rooms()
        best = self._score_text(text.encode(), self._settings, self._known, token_room, room)
        scored = (room.scores.copy(), token_room.indptr[1:] > 0)
        self._spare_rooms.append((token_room, room))
        return None if best == _NOT_SCORED else scored

    def _borrow_rooms(self) -> tuple[TokenRoom, _Room]:
        try:
            return self._spare_rooms.pop()
        except IndexError:
            return self._new_rooms()

    def _new_rooms(self) -> tuple[TokenRoom, _Room]:
        n_bytes = _MOST_CHARACTERS + 1
        token_room = TokenRoom.of(n_bytes, n_documents=1, tallies=np.zeros(self._n_terms + 1, np.int32))
        return token_room, _Room(
            data=np.zeros(n_bytes + SPARE_KINDS, np.uint8),
            offsets=np.zeros(2, np.int64),
            kinds=np.empty(n_bytes + SPARE_KINDS, np.uint8),
            starts=np.empty(n_bytes + SPARE_SPANS, np.int64),
            ends=np.empty(n_bytes + SPARE_SPANS, np.int64),
            token_offsets=np.empty(2, np.int64),
            weights=np.empty_like(token_room.counts),
            scores=np.empty((1, len(self._settings.intercepts)), np.float32),
            classes=np.empty(1, np.int64),
        )


@kernel
def _score_text(text: bytes, fixed: _Settings, known: TermTables, counted: TokenRoom, room: _Room) -> int:
    """Fill `room.scores`, and return the likeliest class, or `_NOT_SCORED`."""
    data = room.data
    for at in range(len(text)):
        data[at] = text[at]
    data[len(text)] = 0
    room.offsets[1] = len(text) + 1

    n_tokens, _ = find_pieces(
        fixed.no_table,
        data,
        room.offsets,
        fixed.lowercase,
        False,
        True,
        fixed.elisions,
        fixed.endings,
        room.kinds,
        room.starts,
        room.ends,
        room.token_offsets,
    )
    starts = room.starts[:n_tokens]
    ends = room.ends[:n_tokens]
    if longest_span(starts, ends) > MAX_TOKEN_BYTES:
        return _NOT_SCORED

    count_tokens(data, starts, ends, room.token_offsets, known, counted)
    indptr = counted.indptr
    weigh_rows(
        indptr,
        counted.indices,
        counted.counts,
        counted.lengths,
        fixed.idf,
        fixed.sublinear,
        fixed.is_single,
        fixed.unknown_square,
        room.weights,
    )
    score_rows(indptr, counted.indices, room.weights, fixed.blocks, fixed.step, fixed.intercepts, room.scores)
    find_best(indptr, room.scores, fixed.commonest_class, room.classes)
    return room.classes[0]
