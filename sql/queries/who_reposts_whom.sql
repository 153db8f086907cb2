-- For each two sites: how often one carries the other's article, and the median delay. It needs MySQL 8 or MariaDB.
SELECT reposter, origin, MAX(reposts) AS reposts, ROUND(AVG(minutes), 1) AS median_minutes
FROM (
    SELECT reposter, origin, minutes,
           ROW_NUMBER() OVER (PARTITION BY reposter, origin ORDER BY minutes) AS place,
           COUNT(*) OVER (PARTITION BY reposter, origin) AS reposts
    FROM (
        SELECT c.source_site AS reposter, o.source_site AS origin,
               TIMESTAMPDIFF(SECOND, o.source_published_at, c.source_published_at) / 60 AS minutes
        FROM dedup_articles c
        JOIN dedup_articles o ON o.article_id = c.original_id AND o.source = c.original_source
        WHERE NOT c.is_original AND c.source_site <> o.source_site AND c.source_published_at >= o.source_published_at
    ) delays
) ranked
WHERE 2 * place BETWEEN reposts AND reposts + 2
GROUP BY reposter, origin
ORDER BY 3 DESC, 1, 2;
