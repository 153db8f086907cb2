-- The rest of one article's group, whether it is the original or a copy. Put its id in the WHERE line.
SELECT a.id, other.is_original, a.published_at, a.title
FROM dedup_articles this
JOIN dedup_articles other ON other.original_id = this.original_id AND other.article_id <> this.article_id
JOIN articles a ON a.id = other.article_id
WHERE this.article_id = 2
ORDER BY a.published_at;
