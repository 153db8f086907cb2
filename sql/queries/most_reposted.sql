-- The twenty most reposted stories.
SELECT g.original_id, g.size - 1 AS reposts, a.title
FROM dedup_groups g
JOIN articles a ON a.id = g.original_id
ORDER BY g.size DESC
LIMIT 20;
