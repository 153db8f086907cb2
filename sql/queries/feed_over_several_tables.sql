-- A day's feed over two tables: each article once, the latest first. Add a SELECT for each further table.
-- Where the tables' keys differ in type, see "Joining by id" in docs/results.md.
SELECT d.source, a.id, a.published_at, a.title
FROM news_sina a
JOIN dedup_articles d ON d.article_id = a.id AND d.source = 'news_sina'
WHERE d.is_original AND a.published_at >= '2024-05-18' AND a.published_at < '2024-05-19'
UNION ALL
SELECT d.source, a.id, a.published_at, a.title
FROM news_sohu a
JOIN dedup_articles d ON d.article_id = a.id AND d.source = 'news_sohu'
WHERE d.is_original AND a.published_at >= '2024-05-18' AND a.published_at < '2024-05-19'
ORDER BY published_at DESC;
