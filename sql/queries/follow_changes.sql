-- The rows that have changed or gone, in order. Put the last version that you have seen in both WHERE lines, apply the
-- rows in turn, and ask again until there are none. One statement sees one moment, so nothing slips between the two.
-- If the key is binary, write LOWER(HEX(...)) for each CONVERT(...) and its COLLATE, as deleted ids are spelt that way.
(SELECT version, FALSE AS is_deleted, source, CONVERT(article_id USING utf8mb4) COLLATE utf8mb4_bin AS article_id,
        original_source, CONVERT(original_id USING utf8mb4) AS original_id, is_original, status
 FROM dedup_articles
 WHERE version > 0 ORDER BY version LIMIT 1000)
UNION ALL
(SELECT version, TRUE, source, article_id, NULL, NULL, NULL, NULL
 FROM dedup_deletions
 WHERE version > 0 ORDER BY version LIMIT 1000)
ORDER BY version
LIMIT 1000;
