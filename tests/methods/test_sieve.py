import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold, cross_val_score, train_test_split
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

import termsieve as ts
from termsieve.base.sparse import Csr
from termsieve.methods import sieve
from termsieve.methods.softmax import GrowingSoftmax
from termsieve.tables.association import squared_correlations
from termsieve.tables.labels import Labels
from termsieve.tables.table import Table


def planted(n_classes, n_docs=1500):
    """Noise, except that column j is common in class j."""
    generator = np.random.default_rng(0)
    y = np.arange(n_docs) % n_classes
    X = generator.poisson(0.1, (n_docs, n_classes + 200))
    X[np.arange(n_docs), y] += generator.random(n_docs) < 0.7
    return X, y


@pytest.mark.parametrize("n_classes", [2, 20, 120])
def test_it_finds_each_classs_term(n_classes):
    X, y = planted(n_classes, 6000)
    for matrix in (X, TfidfTransformer().fit_transform(X)):
        assert set(ts.TermSelector(k=n_classes).fit(matrix, y).selected_) == set(range(n_classes))


def test_a_rare_class_gets_its_term():
    X, y = planted(5)
    rows = (y > 0) | (np.arange(len(y)) < 100)
    assert 0 in ts.TermSelector(k=6).fit(X[rows], y[rows]).selected_


def test_copies_take_one_place():
    X, y = planted(5)
    assert set(ts.TermSelector(k=5).fit(np.hstack([X, *[X[:, :1]] * 30]), y).selected_) == set(range(5))


def test_k_may_pass_the_shortlist(monkeypatch):
    monkeypatch.setattr(sieve, "_SHORTLIST", 50)
    X, y = planted(5)
    everything = ts.TermSelector(k="all").fit(X, y).selected_.tolist()
    assert sorted(everything) == list(range(X.shape[1]))
    assert everything[:70] == ts.TermSelector(k=70).fit(X, y).selected_.tolist()


@pytest.mark.parametrize("name", ["fudan-2816", "thucnews-titles"])
def test_it_beats_the_good_filters_on_real_text(real, name):
    train, test, y, truth = train_test_split(*real(name), random_state=0)

    def macro_f1(method):
        pipeline = make_pipeline(ts.TermVectorizer(method, 50), LinearSVC())
        return f1_score(truth, pipeline.fit(train, y).predict(test), average="macro")

    assert macro_f1("sieve") > max(map(macro_f1, ["dfs", "ig", "gini"])) + 0.01


def as_csr(dense):
    matrix = sparse.csr_matrix(dense)
    return Csr(matrix.indptr.astype(np.int64), matrix.indices, matrix.data.astype(np.float32), matrix.shape[1])


@pytest.mark.parametrize("n_classes", [2, 20])
def test_the_fit_is_scikit_learns_and_the_gains_are_the_formula(n_classes):
    X, y = planted(n_classes)
    truth = np.eye(n_classes)[y]
    added = np.arange(0, n_classes + 20, 2)
    model = GrowingSoftmax(as_csr(X), as_csr(truth), np.ones(len(y)), most_terms=X.shape[1])
    model.add(added, passes=300)

    spread = np.sqrt(n_classes / 2)
    rows = normalize(X[:, added])
    # With two classes, scikit-learn fits one set of weights in place of two.
    errors = LogisticRegression(C=spread * (1 + (n_classes == 2)), tol=1e-8).fit(rows, y).predict_proba(rows) - truth
    assert abs(model.errors[:, :n_classes] - errors).sum(axis=1).mean() < 0.1 * abs(errors).sum(axis=1).mean()

    errors = model.errors[:, :n_classes]
    values = X / np.sqrt((X[:, added] ** 2).sum(axis=1, keepdims=True) + X**2 + 1e-20)
    steps = np.sqrt(values.T @ (-errors).clip(0) + 3 / spread) - np.sqrt(values.T @ errors.clip(0) + 3 / spread)
    expected = (steps**2 * np.where(steps > 0, 1, 0.3)).sum(axis=1)
    assert model.gains(np.arange(X.shape[1])) == pytest.approx(expected, rel=1e-3, abs=1e-4)


def test_squared_correlations_are_numpys():
    X, y = planted(4, 300)
    correlations = np.corrcoef((X > 0).T, np.eye(4)[y].T)[: X.shape[1], X.shape[1] :]
    table = Table.of(as_csr(X), Labels.of(y))
    assert squared_correlations(table) == pytest.approx((correlations**2).sum(axis=1))


def test_few_terms_are_shared_among_many_classes():
    """Six columns spell each of 64 classes in bits. Each class also has a rare word of its own."""
    y = np.arange(64 * 40) % 64
    bits = (y[:, None] >> np.arange(6)) & 1
    own = np.eye(64, dtype=int)[y] * (np.random.default_rng(0).random((len(y), 1)) < 0.4)
    assert set(ts.TermSelector(k=6).fit(np.hstack([bits, own]), y).selected_) == set(range(6))


def test_large_sizes_keep_the_planted_terms_and_begin_each_other():
    X, y = planted(20, 3000)
    X = np.hstack([X, np.random.default_rng(1).poisson(0.01, (len(y), 1500))])
    shorter, longer = (ts.TermSelector(k=k).fit(X, y).selected_.tolist() for k in (1100, 1400))
    assert set(shorter[:20]) == set(range(20))
    assert longer[:1100] == shorter


def test_it_serves_naive_bayes_in_every_fold(real):
    pipeline = make_pipeline(ts.TermVectorizer(k=30, weighting="count"), MultinomialNB())
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    assert cross_val_score(pipeline, *real("sms-spam"), cv=folds, scoring="f1_macro").min() > 0.9
