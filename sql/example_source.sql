-- A source table that suits the default settings. docker-compose.yml creates it, for a crawler to fill.
CREATE TABLE IF NOT EXISTS articles (
    id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    title TEXT,
    content LONGTEXT,
    url TEXT,
    published_at DATETIME
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;
