-- Each article once: originals only. A new row appears once a pass has judged it.
SELECT a.id, a.published_at, a.title
FROM articles a
JOIN dedup_articles d ON d.article_id = a.id
WHERE d.is_original
ORDER BY a.id;
