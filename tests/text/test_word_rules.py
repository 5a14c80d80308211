"""What the word rules promise, language by language. The files in inputs/ are model-written."""

import csv
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import cloudpickle
import numpy as np
import pytest

import termsieve as ts
from termsieve.text.analyzer import Analyzer
from termsieve.text.folding import normalized
from termsieve.text.options import TextOptions
from termsieve.text.rules import WORD_RULES
from termsieve.text.strings import Strings

FAMILY = "👨\u200d👩\u200d👧"
SCOTLAND = "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"


def tokens(text, **options):
    return Analyzer(TextOptions(**options)).tokens([text])[0]


def read(name):
    with (Path(__file__).parent / "inputs" / name).open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return [row["text"] for row in rows], [row["label"] for row in rows]


def spellings(texts, **options):
    terms = ts.TermVectorizer(k="all", **options).fit(texts).terms_
    return set(terms["spelling" if "spelling" in terms.columns else "term"])


@pytest.mark.parametrize(
    "variants",
    [
        "İade iade İADE I\u0307ade",
        "KIRIK kırık Kırık",
        "ещё еще ЕЩЁ еще\u0308 еще\u0301",
        "کیفیت كيفيت",
        "التوصيل التوصيـــل التَّوصيل",
        "أحمد احمد ﺃﺣﻤﺪ",
        "مدرسة مدرسه",
        "۱۲ ١٢ 12",
        "שָׁלוֹם שלום",
        'צה"ל צה״ל',
        "ג׳ירפה ג'ירפה",
        "col·lecció COL·LECCIÓ coŀlecció",
        "Acme™ Acme® Acme℠ acme",
        "❤ ❤\ufe0f",
        "น้ำ น\u0e4d\u0e49\u0e32",
    ],
)
def test_spellings_of_one_word_are_one_term(variants):
    words = tokens(variants)
    assert words == words[:1] * len(variants.split())


@pytest.mark.parametrize("words", ["мой мои", "कल काल कील", "ou où", "schon schön", "ma má mà", "👍 👍🏽", "หมา ม้า"])
def test_marks_that_change_a_word_stay(words):
    assert tokens(words) == words.split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("L'abonnement d’été jusqu'à qu'aujourd'hui", "l abonnement d été jusqu à qu aujourd'hui"),
        ("j't'aime dell'anno un'altra l'11 s'ha porta'l", "j t aime dell anno un altra l 11 s ha porta'l"),
        ("don't Dell's all's y'all o'clock rock'n'roll c'mon", "don't dell's all's y'all o'clock rock'n'roll c'mon"),
        ('a·b l· ·l "שלום" 马克·吐温', "a b l l שלום 马克 吐温"),
        (f"ok😍😍👍🏽go {FAMILY}🇫🇷🇩🇪{SCOTLAND}", f"ok 😍 😍 👍🏽 go {FAMILY} 🇫🇷 🇩🇪 {SCOTLAND}"),
        ("top1\ufe0f\u20e3 ‼\ufe0f ❤\ufe0f\u200d🔥 a\u200d😀 © →", "top 1\u20e3 ‼ ❤\u200d🔥 a 😀"),
        ("ㅋㅠㅠ ㅎㅎ", "ㅋㅠㅠ ㅎㅎ"),
        ("ทำงานกำลังดื่มน้ำ", "ทำงาน กำลัง ดื่ม น้ำ"),
        ("ມີໝາໜຶ່ງໂຕ ນ້ຳ", "ມີ ໝາ ໜຶ່ງ ໂຕ ນ້ຳ"),
        ("😂" * 1500, "😂 " * 1500),
    ],
    ids=range(10),
)
def test_where_words_end(text, expected):
    assert tokens(text) == expected.split()


def test_elision_goes_before_stop_lists_and_exclude():
    assert tokens("C'est l'abonnement qu’il n'a", stop_words="french") == ["abonnement", "n", "a"]
    assert tokens("L'eau d'ici c'est", stop_words=["l’", "c'est"]) == ["eau", "d", "ici"]
    assert spellings(["l'abonnement d’abonnement"], exclude="abonnement") == {"l", "d"}
    assert tokens("L'Eau", lowercase=False) == ["L", "Eau"]


def test_ascii_text_is_split_alike_in_training_and_prediction():
    vectorizer = ts.TermVectorizer(k="all", weighting="count").fit(["l'eau don't"])
    assert vectorizer.transform(["L'eau d'eau don't"]).toarray().tolist() == [[1, 2, 1]]


def test_the_turkish_stemmer_still_finds_dotless_endings():
    assert tokens("kitapları KİTAPLARI kitap", stem="turkish") == ["kitap"] * 3


@pytest.mark.parametrize(
    ("name", "shown", "docs"),
    [
        ("turkish-case.csv", "iade", 4),
        ("turkish-case.csv", "kırık", 4),
        ("persian-arabic-letters.csv", "کیفیت", 4),
        ("french-elision.csv", "abonnement", 4),
        ("korean-jamo.csv", "ㅋㅠㅠ", 2),
        ("emoji.csv", "😍", 5),
    ],
)
def test_a_term_is_counted_whole_and_shown_as_written(name, shown, docs):
    texts, labels = read(name)
    classifier = ts.TermClassifier(k="all").fit(texts, labels)
    terms = classifier.terms_.to_dicts()
    assert [row["docs_in"] for row in terms if row.get("spelling", row["term"]) == shown] == [docs]
    assert classifier.explain(shown).filter(words="")["term"].to_list() == [shown]
    rows = ts.keywords(texts, labels, ngram_range=(1, 1), fdr=None).to_dicts()
    (row,) = [row for row in rows if row["term"] == tokens(shown)[0]]
    assert row["docs_in"] == docs
    assert row["spelling"] in row["snippet"]
    assert any(row["snippet"] in text for text in texts)


@pytest.mark.parametrize("written", [FAMILY, "❤\ufe0f", 'צה"ל', "col·lecció", "น้ำ", "كِتَابٌ", "می\u200cخواهم", "👍🏽 🎉"])
def test_keywords_find_what_normalising_changes(written):
    texts = [f"{start} {written} {end}" for start, end in ("ab", "cd", "ef")] + ["a b", "c d", "e f"]
    row = ts.keywords(texts, ["x"] * 3 + ["y"] * 3, fdr=None).row(0, named=True)
    assert (row["spelling"], row["docs_in"]) == (written, 3)
    assert row["snippet"] in texts


def test_the_commonest_spelling_is_shown():
    assert spellings(["Straße ΟΔΟΣ ❤\ufe0f❤\ufe0f می\u200cخواهم"]) == {"straße", "οδος", "❤\ufe0f", "می\u200cخواهم"}
    assert spellings(["sign in", "log in", "in", "ın"], ngram_range=(1, 2)) == {
        "sign",
        "log",
        "in",
        "sign in",
        "log in",
    }
    assert spellings(["kırık ürün"], ngram_range=(2, 2)) == {"kırık ürün"}
    assert spellings(["Straßen Straßen Straße"], stem="german") == {"straßen"}


def test_spellings_do_not_depend_on_batches():
    texts = ["ещё всё", "еще всё", "еще все", "еще"]
    counts = sum(ts.count_terms([text]) for text in texts)
    assert set(ts.TermVectorizer(k="all").fit(counts).terms_["spelling"]) == spellings(texts) == {"еще", "всё"}


@pytest.mark.parametrize("analyzer", ["char", "char_wb"])
def test_character_ngrams_are_longer_than_one_by_default(analyzer):
    assert TextOptions(analyzer=analyzer).ngram_range == (1, 5)
    assert TextOptions(analyzer=analyzer, ngram_range=(1, 1)).ngram_range == (1, 1)


def test_counts_under_different_rules_do_not_add():
    old = ts.count_terms(["l'eau"], word_rules=1)
    with pytest.raises(ts.InputError, match=r"different word rules.*word_rules=1"):
        old + ts.count_terms(["l'eau"])
    vectorizer = ts.TermVectorizer(k="all").fit(old + old)
    assert vectorizer.vocabulary_ == {"l'eau": 0}
    assert vectorizer.transform(["l'eau"]).nnz == 1


class Splitter:
    def __init__(self, separator):
        self.separator = separator

    def __call__(self, text):
        return text.split(self.separator)


def splitter(separator):
    return lambda text: text.split(separator)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (lambda text: text.split(","), lambda text: text.split(";")),
        (re.compile(r"\w+").findall, re.compile(r"\S+").findall),
        (partial(re.split, ","), partial(re.split, ";")),
        (splitter(","), splitter(";")),
        (Splitter(","), Splitter(";")),
        (str.split, None),
    ],
)
def test_counts_add_only_under_the_same_tokenizer(first, second):
    counts = ts.count_terms(["a,b;c"], tokenizer=first)
    assert (counts + cloudpickle.loads(cloudpickle.dumps(counts))).table.n_docs == 2
    with pytest.raises(ts.InputError, match="another tokenizer"):
        counts + ts.count_terms(["a,b;c"], tokenizer=second)


def test_the_rules_need_only_the_standard_library():
    script = "import sys, termsieve.text.rules; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "numba", "polars"} & set(loaded)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("lowercase", [True, False])
def test_the_table_normalises_as_the_rules_do(version, lowercase):
    rules = WORD_RULES[version]
    characters = list(map(chr, [*range(128, 0x800), *range(0x3040, 0x3100), *range(0xFF00, 0xFF70), 0xAC00, 0x4E00]))
    neighbours = [
        "\u3099",
        "\u11a8",
        "\U00020000",
        "i",
        "е",
        "Σ",
        "\u0627",
        "\u064e",
        "\u0654",
        "\u0301",
        "\u0307",
        '"\u05d1',
        "中",
    ]
    pieces = [word for one in characters for other in neighbours for word in (one + other, other + one)]
    random = np.random.default_rng(0)
    pieces += ["".join(row) for row in random.choice(characters, (20_000, 3))]
    pieces += [f"Ａ{chr(point)}" for point in range(0x4E00, 0xD800)]
    pieces.append("\u0627" + "\u064e" * 1000 + "\u0627")
    found = normalized(Strings.of(pieces), np.ones(len(pieces), bool), rules, lowercase)
    assert found.tolist() == [rules.normalize(piece, lowercase) for piece in pieces]
