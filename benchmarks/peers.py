"""The job as the fastest MinHash libraries do it: character 5-grams at Jaccard 0.5, from `articles` to `peer_links`.

    python -m benchmarks.peers gaoya|rensa|resiliparse|trafilatura PORT DATABASE

They use every core. They check no pair on its texts, and keep nothing for the next run. The last two take the main
text out of whole pages, and then use rensa.
"""

import multiprocessing
import sys
from functools import partial

import pymysql


def gaoya_links(pages):
    from gaoya.minhash import MinHashStringIndex

    texts = dict(row for page in pages for row in page)
    index = MinHashStringIndex(
        jaccard_threshold=0.5,
        num_bands=25,
        band_size=4,
        analyzer="char",
        lowercase=True,
        ngram_range=(5, 5),
        id_container="vec",
    )
    index.par_bulk_insert_docs(list(texts), list(texts.values()))
    earliest = (min(found, default=sys.maxsize) for found in index.par_bulk_query(list(texts.values())))
    return [(key, first) for key, first in zip(texts, earliest, strict=True) if first < key]


def main_text(extractor, html):
    if extractor == "trafilatura":
        import trafilatura

        return trafilatura.extract(html, include_comments=False, fast=True)
    from resiliparse.extract import html2text

    return html2text.extract_plain_text(html, main_content=True)


def rensa_page(extractor, page):
    from rensa import RMinHash

    if extractor:
        page = [(key, (main_text(extractor, text) if "</" in text else "") or text) for key, text in page]
    shingles = [[text[at : at + 5] for at in range(len(text) - 4)] or [text] for _, text in page]
    return dict(zip(dict(page), RMinHash.from_token_sets(shingles, 128, 1), strict=True))


def rensa_links(pages, extractor):
    from rensa import RMinHashLSH

    index, earlier, links = RMinHashLSH(0.5, 128, 32), {}, []
    with multiprocessing.Pool() as processes:
        for signatures in processes.imap(partial(rensa_page, extractor), pages):
            for key, signature in signatures.items():
                for other in index.query(signature):
                    if signature.jaccard(earlier[other]) >= 0.5:
                        links.append((key, other))
                        break
                index.insert(key, signature)
                earlier[key] = signature
    return links


def main(peer, port, database):
    with pymysql.connect(host="127.0.0.1", port=int(port), user="root", database=database) as connection:
        cursor, extractor = connection.cursor(), None if peer in ("gaoya", "rensa") else peer

        def pages():
            page = [(-1, "")]
            while cursor.execute(
                "SELECT id, IFNULL(content, '') FROM articles WHERE id > %s ORDER BY id LIMIT %s",
                (page[-1][0], 100 if extractor else 1000),
            ):
                page = cursor.fetchall()
                yield page

        links = gaoya_links(pages()) if peer == "gaoya" else rensa_links(pages(), extractor)
        cursor.execute("CREATE TABLE peer_links (copy_id BIGINT PRIMARY KEY, original_id BIGINT)")
        cursor.executemany("INSERT INTO peer_links VALUES (%s, %s)", links)
        connection.commit()


if __name__ == "__main__":
    main(*sys.argv[1:])
