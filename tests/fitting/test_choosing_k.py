import threading

import numpy as np
import pytest
import reference
from sklearn.model_selection import GroupKFold, TimeSeriesSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import termsieve as ts


def test_auto_is_the_smallest_size_within_the_tolerance(tickets):
    classifier = ts.TermClassifier(tolerance=0.05).fit(*tickets)
    curve = classifier.curve_
    assert classifier.k_ == curve.filter(curve["score"] >= curve["score"].max() - 0.05)["k"].min()
    assert classifier.k_ == curve.filter("chosen")["k"].item() < curve["k"].max()


@pytest.mark.parametrize("cv", [TimeSeriesSplit(3), GroupKFold(3)])
@pytest.mark.filterwarnings("ignore:The groups parameter")
def test_the_curve_is_that_of_a_pipeline_refitted_in_each_fold(tickets, cv):
    groups = np.arange(len(tickets[0])) // 10
    curve = ts.TermVectorizer("efs", "auto", cv=cv).fit(*tickets, groups=groups).curve_
    pipeline = make_pipeline(ts.TermVectorizer("efs", 50), LinearSVC())
    expected = cross_val_score(pipeline, *tickets, groups=groups, cv=cv, scoring="f1_macro").mean()
    assert curve.filter(k=50)["score"].item() == pytest.approx(expected, abs=0.015)


def test_on_noise_the_curve_and_the_confidence_stay_at_chance():
    generator = np.random.default_rng(0)
    texts = [" ".join(f"w{i}" for i in row) for row in generator.integers(0, 2000, (400, 60))]
    labels = np.arange(400) % 2
    assert ts.TermVectorizer("chi2", "auto").fit(texts, labels).curve_["score"].max() < 0.6
    assert ts.TermClassifier(k=100).fit(texts[:300], labels[:300]).predict_proba(texts[300:]).max(axis=1).mean() < 0.62


def test_the_relevance_popularity_rule():
    X, y = reference.random_counts(0, n_terms=50)
    selector = ts.TermSelector("rp", "auto-rp").fit(X, y)
    assert selector.curve_["k"].to_list() == list(range(5, 50, 5))
    assert selector.k_ == selector.curve_["k"][selector.curve_["score"].arg_max()]


def test_a_users_formula_is_called_on_one_thread_alone(tickets, monkeypatch):
    monkeypatch.setattr("termsieve.fitting.validation._WORTH_THREADS", 0)
    threads = set()

    def true_positive_rate(table):
        threads.add(threading.get_ident())
        return table.tpr

    ts.TermVectorizer(true_positive_rate, k="auto", n_jobs=2).fit(*tickets)
    assert threads == {threading.get_ident()}
