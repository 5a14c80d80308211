"""Every public function and estimator, by method, text option, size, language and number of classes."""

import html
import pickle
import re
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
import peers
import Stemmer
from generated import documents
from harness import Row, corpus, peer_seconds, seconds
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

import termsieve as ts

_BUDGET = 0.2  # seconds, for each side of a row
_CLASSIFIERS_METHODS = ("chi2", "sieve")  # the peer's, and the default; with either, only ours calibrates
_NEWS = "5 MB of newsgroups"
_PIPELINE = f"{peers.SELECT} + TF-IDF"


def race(job, peer, ours, theirs, *arguments):
    """Time two functions on the same arguments."""
    our_time = seconds(partial(ours, *arguments), _BUDGET)
    return Row(job, peer, our_time, peer_seconds(partial(theirs, *arguments), _BUDGET))


def corpora():
    """Names, texts, labels, and the options that scikit-learn needs for them."""
    tickets, topics = ts.load_tickets()
    yield "100 short texts", tickets[:100], topics[:100], {}
    reviews, verdicts = corpus("polarity-v2")
    yield "100 long texts", reviews[::20], verdicts[::20], {}
    yield "SMS, 2 classes", *corpus("sms-spam"), {}
    yield "Chinese titles", *corpus("thucnews-titles"), peers.chinese()
    for name, frame in (
        ("700 classes, generated", documents(14_000, 20, 700)),
        ("100,000 short German-like texts, generated", documents(100_000, 24, 8, language="German")),
    ):
        yield name, frame["text"].to_list(), frame["label"].to_list(), {}


def corpus_rows(name, texts, labels, options):
    """The jobs whose cost depends on the shape of the corpus."""
    segmenter = "rjieba + " if options else ""
    selection = segmenter + peers.SELECT
    theirs = peers.selector(100, **options)
    their_time = peer_seconds(partial(theirs.fit_transform, texts, labels), _BUDGET)
    for method in ("sieve", "ifsc-fcbf", "mrmr", "efs"):
        ours = ts.TermVectorizer(method, 100)
        our_time = seconds(partial(ours.fit_transform, texts, labels), _BUDGET)
        yield Row(f"{name}: `fit_transform`, `{method}`", selection, our_time, their_time)
    yield race(f"{name}: `transform`, `efs`", selection, ours.transform, theirs.transform, texts)

    peer = f"{segmenter}`CountVectorizer` of bigrams + `chi2` for each class"
    yield race(f"{name}: `keywords`", peer, ts.keywords, partial(peers.keywords, **options), texts, labels)

    matrix = theirs[0].transform(texts)
    ours = ts.TermSelector("chi2", 100).fit_transform
    theirs = SelectKBest(chi2, k=100).fit_transform
    yield race(f"{name}: `TermSelector`, `chi2`", "`SelectKBest(chi2)`", ours, theirs, matrix, labels)

    theirs = peers.classifier(500, **options)
    peer = f"{segmenter}{_PIPELINE} + `LinearSVC`"
    their_time = peer_seconds(partial(theirs.fit, texts, labels), _BUDGET)
    for method in _CLASSIFIERS_METHODS:
        ours = ts.TermClassifier(method, 500)
        our_time = seconds(partial(ours.fit, texts, labels), _BUDGET)
        yield Row(f"{name}: `TermClassifier(k=500).fit`, `{method}`", peer, our_time, their_time)
    yield race(f"{name}: `TermClassifier(k=500).predict`", peer, ours.predict, theirs.predict, texts)


def text_option_rows(texts, labels):
    words = CountVectorizer().build_tokenizer()
    stemmer = Stemmer.Stemmer("english")
    tags = re.compile("<[^<>]*>")
    for our_options, their_options in (  # None stands for the same
        ({"stem": "english"}, {"tokenizer": lambda text: stemmer.stemWords(words(text)), "token_pattern": None}),
        ({"stop_words": "english"}, None),
        ({"ngram_range": (1, 3), "min_df": 2}, None),
        ({"analyzer": "char_wb", "ngram_range": (2, 4)}, None),
        ({"clean": "html"}, {"preprocessor": lambda text: html.unescape(tags.sub(" ", text)).lower()}),
        ({"exclude": ["subject", "path*"]}, {"stop_words": ["subject", "path"]}),
        ({"tokenizer": str.split}, {"tokenizer": str.split, "token_pattern": None}),
    ):
        ours = ts.TermVectorizer("efs", 300, **our_options)
        theirs = peers.selector(**(their_options or our_options))
        shown = ", ".join(
            f"{name}={getattr(value, '__qualname__', repr(value))}" for name, value in our_options.items()
        )
        job = f"{_NEWS}: `fit_transform`, `efs`, `{shown}`"
        yield race(job, peers.SELECT, ours.fit_transform, theirs.fit_transform, texts, labels)


def search_rows(texts, labels):
    search = GridSearchCV(peers.classifier(100), {"selectkbest__k": [100, 300, 1000, 3000, 10_000]}, n_jobs=-1)
    peer = f"`GridSearchCV` on every core over five sizes of {_PIPELINE} + `LinearSVC`"
    yield race(f'{_NEWS}: `TermClassifier(k="auto").fit`', peer, ts.TermClassifier().fit, search.fit, texts, labels)

    def cross_validate_twice(texts, labels):
        return [cross_validate(peers.classifier(k), texts, labels, n_jobs=-1) for k in (300, "all")]

    compare = partial(ts.compare, methods=["chi2"], k=[300], classifiers=["svm"])
    job = f"{_NEWS}: `compare`, one method and all terms"
    yield race(job, "`cross_validate` on every core, twice", compare, cross_validate_twice, texts, labels)


def counting_rows(texts, labels):
    dense = CountVectorizer(max_features=5000).fit_transform(texts).toarray()
    ours = ts.TermSelector("chi2", 100).fit_transform
    theirs = SelectKBest(chi2, k=100).fit_transform
    yield race(f"{_NEWS}: `TermSelector` on a dense matrix", "`SelectKBest(chi2)`", ours, theirs, dense, labels)

    def fit_in_parts(batches):
        vectorizer = ts.TermVectorizer("efs", 300)
        for batch in batches:
            vectorizer.partial_fit(*batch)
        return vectorizer.terms_

    def hash_in_parts(batches):
        return [HashingVectorizer().transform(batch_texts) for batch_texts, _ in batches]

    batches = [(texts[start::10], labels[start::10]) for start in range(10)]
    yield race(f"{_NEWS}: `partial_fit` in ten batches", "`HashingVectorizer`", fit_in_parts, hash_in_parts, batches)
    yield race(f"{_NEWS}: `count_terms`", "`CountVectorizer`", ts.count_terms, CountVectorizer().fit, texts, labels)


def reading_rows(texts, labels):
    def as_lists(read, path):
        frame = read(path)
        return frame["text"].tolist(), frame["label"].tolist()

    frame = pd.DataFrame({"text": texts, "label": labels})
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "data.csv")
        frame.to_csv(table, index=False)
        lines = Path(folder, "data.jsonl")
        frame.to_json(lines, orient="records", lines=True)
        for path, read in ((table, pd.read_csv), (lines, partial(pd.read_json, lines=True))):
            job = f"{_NEWS}: `read_corpus`, {path.suffix}"
            yield race(job, "pandas, to two lists", ts.read_corpus, partial(as_lists, read), path)


def fitted_classifier_rows(texts, labels):
    final = LogisticRegression(C=10)
    ours = ts.TermClassifier(k=1000, classifier="logistic").fit(texts, labels)
    theirs = peers.classifier(1000, final).fit(texts, labels)
    peer = f"{_PIPELINE} + `LogisticRegression`"
    yield race(f"{_NEWS}: `predict_proba`", peer, ours.predict_proba, theirs.predict_proba, texts)
    yield race(f"{_NEWS}: `evaluate`", f"`score` of {peer}", ours.evaluate, theirs.score, texts, labels)
    names = theirs[:2].get_feature_names_out()

    def explain(text):
        row = theirs[:-1].transform([text])
        amounts = row.data * final.coef_[final.decision_function(row).argmax(), row.indices]
        return sorted(zip(amounts, names[row.indices], strict=True), reverse=True)

    yield race(f"{_NEWS}: `explain` one text", f"weights times values, of {peer}", ours.explain, explain, texts[0])

    def save_and_load(path):
        ours.save(path)
        return ts.load(path)

    def pickle_and_load(path):
        path.write_bytes(pickle.dumps(theirs))
        return pickle.loads(path.read_bytes())

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model")
        yield race(f"{_NEWS}: `save` and `load`", f"`pickle` of {peer}", save_and_load, pickle_and_load, path)


def other_classifier_rows():
    """Also on the corpora that are hardest for them: short texts, and label sets."""
    finals = {"svm": LinearSVC(), "mnb": MultinomialNB(), "logistic": LogisticRegression(C=10)}
    stories, tags = corpus("reuters21578-modapte", "train")
    for name, data, kinds, has_label_sets in (
        (_NEWS, corpus("20ng-mini"), ("mnb", "logistic"), False),
        ("SMS, 2 classes", corpus("sms-spam"), ("mnb", "logistic"), False),
        ("Reuters' label sets", (stories, MultiLabelBinarizer().fit_transform(tags)), ("svm", "logistic"), True),
    ):
        for kind in kinds:
            final = finals[kind]
            peer = f"{_PIPELINE} + `{type(final).__name__}`"
            if has_label_sets:
                final = OneVsRestClassifier(final)
                peer += " for each label"
            their_time = peer_seconds(partial(peers.classifier(1000, final).fit, *data), _BUDGET)
            for method in _CLASSIFIERS_METHODS:
                ours = ts.TermClassifier(method, 1000, classifier=kind)
                our_time = seconds(partial(ours.fit, *data), _BUDGET)
                yield Row(f"{name}: `TermClassifier(k=1000).fit`, `{method}`, `{kind}`", peer, our_time, their_time)


def rows():
    for case in corpora():
        yield from corpus_rows(*case)
    for group in (text_option_rows, search_rows, counting_rows, reading_rows, fitted_classifier_rows):
        yield from group(*corpus("20ng-mini"))
    yield from other_classifier_rows()
