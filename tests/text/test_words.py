"""The segmenter, the keywords and the SimHash, against jieba and against plain Python."""

import random
import re
from collections import Counter

import pytest

import pipeline
from pipeline.kernels.arrays import Ragged
from pipeline.metrics import hamming, string_hash
from pipeline.text.lexicon import import_jieba, load_lexicon
from pipeline.text.segment import segment
from tests import stories

PROSE = "".join([*stories.BRIDGE, *stories.LIBRARY, *stories.ORCHARD, stories.FOOTER, stories.PLAIN_FOOTER])
HAN = "[\u4e00-\u9fd5]+"


@pytest.fixture(scope="module")
def jieba(tmp_path_factory):
    module, _, _ = import_jieba()
    module.dt.tmp_dir = tmp_path_factory.mktemp("jieba")
    module.initialize()
    return module


def cut(texts):
    points = Ragged.from_strings(texts)
    words, whole = segment(points, load_lexicon().trie, 1), "".join(texts)
    return [
        whole[start : start + length]
        for start, length in zip(words.starts.tolist(), words.lengths.tolist(), strict=True)
    ]


def test_han_text_is_cut_exactly_as_jieba_cuts_it(jieba):
    chance, vocabulary = random.Random(1), [word for word in jieba.dt.FREQ if re.fullmatch(HAN, word)]
    texts = [
        "，".join(re.findall(HAN, PROSE)),
        *("".join(chance.choices(vocabulary, k=30)) for _ in range(1500)),
        *("".join(chance.choices(PROSE[::3], k=60)) for _ in range(500)),
        *("".join(chance.choices("哈好天人一，", k=40)) for _ in range(500)),  # Full of ties.
        *("".join(chr(chance.randint(0x4E00, 0x9FD5)) for _ in range(50)) for _ in range(200)),
        "中华人民共和国" * 500,
    ]
    texts = [re.sub("[^\u4e00-\u9fd5]", "，", text) for text in texts]
    assert cut(texts) == [word for text in texts for word in jieba.cut(text, HMM=False) if word != "，"]


def test_words_of_mixed_text():
    assert pipeline.words("<p>我來到北京，Hello World 2024！</p>") == ["我", "来到", "北京", "hello", "world", "2024"]
    assert pipeline.words("") == []


def test_user_dictionary_and_stop_words(tmp_path):
    (tmp_path / "words.txt").write_text("\ufeff青川河 100 ns\r\n\r\n新大桥\r\n", "utf-8")
    (tmp_path / "stop.txt").write_text("的\n通车\n", "utf-8")
    text, files = "青川河的新大桥通车", {"user_dictionary": tmp_path / "words.txt", "stop_words": tmp_path / "stop.txt"}
    assert "青川河" not in pipeline.words(text)
    assert pipeline.words(text, **files) == ["青川河", "新大桥"]


def weights(jieba, text):
    tfidf = jieba.analyse.default_tfidf
    terms = Counter(word for word in pipeline.words(text) if len(word) > 1 and word not in tfidf.stop_words)
    return {term: count * tfidf.idf_freq.get(term, tfidf.median_idf) / terms.total() for term, count in terms.items()}


@pytest.mark.parametrize("text", [PROSE, " ".join(stories.FERRY)], ids=["chinese", "english"])
def test_keywords_are_the_heaviest_terms(jieba, text):
    expected, found = weights(jieba, text), pipeline.keywords(text)
    assert list(found.values()) == pytest.approx(sorted(expected.values(), reverse=True)[:20])
    assert found == pytest.approx({term: expected[term] for term in found})


def test_every_term_votes_on_the_simhash(jieba):
    def mixed(value):
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            value = (value ^ value >> shift) * factor % 2**64
        return value

    terms = [(mixed(string_hash(term)), weight) for term, weight in weights(jieba, PROSE).items()]
    votes = [sum(weight if bits >> bit & 1 else -weight for bits, weight in terms) for bit in range(64)]
    assert pipeline.simhash(PROSE) == sum((vote > 0) << bit for bit, vote in enumerate(votes))
    assert (
        hamming(pipeline.simhash(PROSE), pipeline.simhash(PROSE[20:]))
        < 12
        < hamming(pipeline.simhash(PROSE), pipeline.simhash(stories.FLASH))
    )
