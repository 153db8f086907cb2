-- Each article once: originals only. Rows that no pass has read yet are kept, so nothing new is ever hidden.
SELECT a.id, a.published_at, a.title
FROM articles a
LEFT JOIN dedup_articles d ON d.article_id = a.id
WHERE d.article_id IS NULL OR d.article_id = d.original_id
ORDER BY a.id;
