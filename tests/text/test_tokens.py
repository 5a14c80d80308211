import sys
import unicodedata

import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st

import termsieve as ts
from termsieve.text.analyzer import Analyzer
from termsieve.text.options import TextOptions

TRICKY = (
    "aAIiEe_9 '’ʼ\0\1\n=<.ßİǰΣς½™ﬁ´ｶﾞ㍻㈱々中国人东京のカー"
    "한\u1112\u1161\u11abกัिक्\u0301\u0307\u0323\u0338\u0345\u3099\xad\u200d\ufe0f\ud800😀"
)
TRICKY_PARTS = [
    *TRICKY,
    *["l'", "L’", "qu'", "dell'", "s", "ſ", "ll", "l·l", "ŀ", "·", "é", "ı", "ё", "ㅋ", "ㅠ", "ำ", "ํ", "า", "ຫ", "ນ"],
    *["צ", '"', "״", "׳", "ی", "ـ", "َ", "👍", "🏽", "❤", "🇫", "🏴", "\U000e0067", "\u20e3", "‼", "🈚", "ℹ", "↔"],
]


def tokens(text, **options):
    return Analyzer(TextOptions(**options)).tokens([text])[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't, DON’T 'quote' it's", ["don't", "don't", "quote", "it's"]),
        ("I a 7 snake_case", ["i", "a", "7", "snake_case"]),
        ("Straße STRASSE Ｆｕｌｌ ﬁne", ["strasse", "strasse", "full", "fine"]),
        ("cafe\u0301 CAFÉ", ["café", "café"]),
        ("Trenn\xadung a\u200bb", ["trennung", "a", "b"]),
        ("हिन्दी भाषा தமிழ் மொழி", ["हिन्दी", "भाषा", "தமிழ்", "மொழி"]),
        ("ΟΔΟΣ οδος Привет", ["οδοσ", "οδοσ", "привет"]),
        ("我们喜欢中国，iPhone手机", ["我们", "喜欢", "中国", "iphone", "手机"]),
        ("東京大学の研究、経済政策", ["東京", "大学", "の", "研究", "経済", "政策"]),
        ("สวัสดีครับ", ["สวัสดี", "ครับ"]),
        ("a\0b\ud800c😀d", ["a", "b", "c", "😀", "d"]),
        ("", []),
    ],
)
def test_words(text, expected):
    assert tokens(text) == expected


@settings(max_examples=600, derandomize=True, deadline=None)
@given(
    st.lists(st.lists(st.sampled_from(TRICKY_PARTS), max_size=60).map("".join) | st.text(max_size=40), max_size=5),
    st.booleans(),
    st.sampled_from([1, 2]),
)
def test_equals_the_plain_tokeniser(texts, lowercase, version):
    expected = [reference.words(text, lowercase, version) for text in texts]
    assert Analyzer(TextOptions(lowercase=lowercase, word_rules=version)).tokens(texts) == expected


@pytest.mark.parametrize("version", [1, 2])
def test_every_assigned_character_alone_and_inside_a_word(version):
    def wanted(character):
        name = unicodedata.name(character, "")
        return unicodedata.category(character) not in ("Cn", "Co") and not name.startswith(("CJK UNI", "HANGUL SYL"))

    characters = list(filter(wanted, map(chr, range(sys.maxunicode + 1))))
    texts = [" ".join(f"{c} a{c}b" for c in characters[i : i + 50]) for i in range(0, len(characters), 50)]
    expected = [reference.words(text, version=version) for text in texts]
    assert Analyzer(TextOptions(word_rules=version)).tokens(texts) == expected


@pytest.mark.parametrize("name", ["10kgnad-test", "germeval2018", "sogou-3000", "wisesight", "astd", "rusentiment"])
def test_real_text_equals_the_plain_tokeniser(real, name):
    texts = real(name)[0][::25]
    assert Analyzer(TextOptions()).tokens(texts) == list(map(reference.words, texts))


def test_stop_words_are_normalised_and_go_before_stemming():
    assert tokens("Running RUNS don’t run", stop_words=["RUNNING", "Don’t"], stem="english") == ["run", "run"]


def test_the_two_english_stemmers_differ():
    assert tokens("generously s", stem="english") == ["generous", "s"]
    assert tokens("generously s", stem="porter") == ["gener", "s"]


def test_a_custom_tokenizer_sees_normalised_text():
    assert tokens("C++|Ｃ#||new york", tokenizer=lambda text: text.split("|")) == ["c++", "c#", "new york"]


@pytest.mark.parametrize("result", ["text", None, [1]])
def test_a_tokenizer_must_return_strings(result):
    with pytest.raises(ts.InputError, match="list of strings"):
        tokens("a", tokenizer=lambda text: result)


def test_an_endless_word_is_left_out_with_a_warning():
    with pytest.warns(ts.TermsieveWarning, match="1,000 bytes"):
        assert tokens(f"a {'x' * 1000} {'y' * 1001} b") == ["a", "x" * 1000, "b"]


def test_a_long_run_of_chinese_is_segmented_not_dropped():
    assert tokens("中国" * 2000) == ["中国"] * 2000


def test_a_flood_of_combining_marks_is_no_word():
    assert tokens("a" + "\u0301\u0323" * 200_000 + " b") == ["a", "b"]


def test_segmented_words_keep_their_bytes_beside_marks_and_rare_characters():
    alphabet = [*"中国人民研究生命のはカタสวัสดีครับa1 ", "\U00020000", "\u0301", "\u20d0", "\u3099", "\uff21"]
    random = np.random.default_rng(0)
    texts = ["".join(row) for row in random.choice(alphabet, (300, 12))]
    texts += ["".join(row) for row in random.choice([*alphabet[:8], *alphabet[-5:]], (300, 12))]
    texts.append("鬱" * 300)  # one word to rjieba, whose length does not fit in a byte
    assert Analyzer(TextOptions()).tokens(texts) == list(map(reference.words, texts))
