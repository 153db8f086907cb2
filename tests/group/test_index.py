import random
from itertools import combinations

import numpy as np

from pipeline.group.index import Index, Standing, are_candidates
from pipeline.text.clean import clean
from pipeline.text.sketch import sketch
from pipeline.text.tokens import tokenize
from tests.crawl import story


def test_the_index_finds_what_trying_every_pair_finds():
    chance = random.Random(1)
    texts = [
        "".join(story(part, 10 + part) for part in chance.sample(range(150), chance.randint(1, 6))) for _ in range(300)
    ]
    sketches, index = sketch(tokenize(clean(texts))), Index()
    slots = np.arange(len(texts))
    for some in np.split(slots, [200, 270, 290, 298]):
        index.add(sketch(tokenize(clean([texts[slot] for slot in some]))))
        index.sort()
    found = index.search(slots, Standing(slots.astype(np.int32), slots, slots.astype(np.int32)), 100)
    expected = {
        (a, b)
        for a, b in combinations(slots, 2)
        if are_candidates(sketches.row(a).tobytes(), sketches.row(b).tobytes())
    }
    assert len(expected) > 500
    assert {tuple(sorted(pair)) for pair in zip(found.asking, found.found, strict=True)} == expected
