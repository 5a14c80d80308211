"""One text alone takes a shorter way than a batch, and must get the very same answer."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import termsieve as ts
from termsieve.model import one_text

LIMIT = one_text._MOST_CHARACTERS
ODD_TEXTS = [
    "",
    " ",
    "qzqz",
    "L'order d'you\0REFUND can't, 'refund'\n",
    "refund" * 166,
    "?" * LIMIT,
    "?" * (LIMIT + 1),
    ("refunds " * LIMIT)[:LIMIT],
    "refund",
    "refund für",
]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"lowercase": False},
        {"weighting": "tfidf"},
        {"weighting": "count", "classifier": "mnb"},
        {"stop_words": "english"},
        {"clean": "links"},
        {"candidates": "words"},
        {"min_confidence": 0.9},
    ],
)
def test_one_text_is_answered_as_in_a_batch(tickets, options):
    model = ts.TermClassifier(k=300, **options).fit(*tickets).model_
    texts = [*tickets[0][:40], *ODD_TEXTS, "see https://example.com/refund"]
    assert np.array_equal(np.concatenate([model.predict([text]) for text in texts]), model.predict(texts))
    assert np.array_equal(np.vstack([model.predict_proba([text]) for text in texts]), model.predict_proba(texts))


def test_one_text_gets_its_label_set(tickets):
    texts, _ = tickets
    model = ts.TermClassifier(k=100).fit(
        texts, [[label, str(len(text) % 2)] for text, label in zip(*tickets, strict=True)]
    )
    assert [model.predict([text])[0] for text in texts[:30]] == model.predict(texts[:30])
    assert np.array_equal(model.predict_proba(texts[:1]), model.predict_proba(texts[:30])[:1])


def test_a_word_over_the_limit_is_still_warned_of(tickets):
    model = ts.TermClassifier(k=100).fit(*tickets)
    with pytest.warns(ts.TermsieveWarning, match="over the limit"):
        assert model.predict(["refund" * 167 + " password"]).tolist() == ["login"]


def test_answers_are_the_callers_own_and_threads_do_not_mix_them(tickets):
    model = ts.TermClassifier(k=300).fit(*tickets).model_
    texts = tickets[0] * 4
    with ThreadPoolExecutor(4) as pool:
        labels = list(pool.map(lambda text: model.predict([text]), texts))
        probabilities = list(pool.map(lambda text: model.predict_proba([text]), texts))
    assert np.array_equal(np.concatenate(labels), model.predict(texts))
    assert np.array_equal(np.vstack(probabilities), model.predict_proba(texts))
    labels[0][0] = "x"
    assert "x" not in model.classes_


def test_a_capital_is_lowered_before_it_can_take_a_mark_alone_as_in_a_batch():
    texts = ["I\u0316\u0307 x", "I\u0316\u0307 y", "b z", "b w"] * 5
    vectorizer = ts.TermVectorizer(k="all", candidates="wide", weighting="count").fit(texts)
    assert np.array_equal(vectorizer.transform(texts[:1]).toarray(), vectorizer.transform(texts)[:1].toarray())
