import random

import numpy as np
import pytest
from pytest import approx

from pipeline import metrics as m


def test_ratings():
    a, b = (2.5, 3.5, 3.0, 3.5, 2.5, 3.0), (3.0, 3.5, 1.5, 5.0, 3.5, 3.0)
    assert m.euclidean_similarity(a, b) == approx(0.294298055086)
    assert m.pearson(a, b) == approx(0.396059017191)
    assert m.strength(m.pearson(a, b)) == "weak"


def test_sequences_line_up_by_position():
    pair = m.shared([1, 3, 2, 3, 4, 3], [1, 3, 4, 3, 2, 3, 4, 3])
    values = [f(*pair) for f in (m.euclidean_similarity, m.manhattan_distance, m.pearson, m.cosine, m.tanimoto)]
    assert values == approx([0.261203874964, 4, 0.25, 0.916666666667, 0.846153846154])
    assert m.euclidean_similarity((1, 0), (0, 1)) == approx(0.414213562373)


def test_mappings_line_up_by_key():
    a, b = {"x": 1, "y": 2}, {"z": 4, "y": 3}
    assert m.shared(a, b) == ([2], [3])
    assert m.union(a, b) == ([1, 2, 0], [0, 3, 4])


def test_jaccard_is_tanimoto_on_sets():
    a, b = {"shirt", "shoes", "pants", "socks"}, {"shirt", "shoes"}
    assert m.jaccard(a, b) == m.tanimoto(*m.union(dict.fromkeys(a, 1), dict.fromkeys(b, 1))) == 0.5


def test_jaccard_of_texts_is_on_their_words():
    assert m.jaccard("北京的新闻", "上海的新闻") == 0.5


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("kitten", "sitting", [4 / 6, 10 / 13, 8 / 13]),
        ("今天天气很好", "今天的天气真好", [5 / 6, 11 / 13, 10 / 13]),
        ("", "", [0, 0, 0]),
        ("", "abc", [0, 0, 0]),
    ],
)
def test_string_measures(a, b, expected):
    assert [m.lcs_ratio(a, b), m.edit_ratio(a, b), m.levenshtein_ratio(a, b)] == approx(expected)


def test_string_measures_of_many_pairs_are_those_of_each():
    chance = random.Random(1)
    a = ["".join(chance.choices("甲乙丙abc", k=chance.randrange(400))) for _ in range(200)]
    b = [
        "".join(letter if chance.random() > rate else chance.choice(["", "丁"]) for letter in text)
        for text, rate in zip(a, np.linspace(0, 1, len(a)), strict=True)
    ]
    together = m.string_ratios(a, b)
    for name, measure in {"lcs": m.lcs_ratio, "edit": m.edit_ratio, "levenshtein": m.levenshtein_ratio}.items():
        assert together[name].tolist() == list(map(measure, a, b))


def test_string_hash():
    assert list(map(m.string_hash, ["", "a", "新闻", "相似度"])) == [
        0,
        12416037344,
        3332116018638029033,
        15737895912594953433,
    ]


def test_hamming():
    assert [m.hamming(5, 5), m.hamming(0b1010, 0b0110), m.hamming(0, 2**64 - 1)] == [0, 2, 64]


def test_edges():
    assert m.euclidean_similarity([], []) == m.pearson([], []) == m.jaccard(set(), set()) == 0
    assert m.pearson([0.1] * 3, [1, 2, 3]) == m.cosine([0, 0], [1, 2]) == m.tanimoto([0], [0]) == 0


@pytest.mark.parametrize("measure", [m.euclidean_similarity, m.manhattan_distance, m.pearson, m.cosine, m.tanimoto])
def test_unequal_lengths_are_refused(measure):
    with pytest.raises(ValueError, match="lengths differ"):
        measure([1], [1, 2])


def test_strength():
    assert list(map(m.strength, [-0.8, 0.6, 0.4, 0.2, 0.19])) == [
        "very strong",
        "strong",
        "moderate",
        "weak",
        "very weak",
    ]


def test_pearson_agrees_with_numpy():
    chance = random.Random(1)
    a, b = ([chance.gauss(1e6, 1) for _ in range(50)] for _ in "ab")
    assert m.pearson(a, b) == approx(np.corrcoef(a, b)[0, 1])
