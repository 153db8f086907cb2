-- Excerpts and digest items, each with the longer article that it lies inside.
SELECT l.article_id, part.title, l.duplicate_of, whole.title AS inside, l.coverage
FROM dedup_links l
JOIN articles part ON part.id = l.article_id
JOIN articles whole ON whole.id = l.duplicate_of
WHERE l.kind = 'excerpt'
ORDER BY l.article_id;
