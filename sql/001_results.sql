-- The result tables. gather-dedup applies the numbered files by itself, filling in the table names and the type
-- of the source key. Every statement can be repeated, so a set-up that was cut short is simply run again.

-- One row: whose results these are, how they were made and how far they have got.
CREATE TABLE IF NOT EXISTS {state} (
    id TINYINT NOT NULL PRIMARY KEY,
    schema_version INT NOT NULL,
    source VARCHAR(255) NOT NULL,
    key_type VARCHAR(255) NOT NULL,
    settings TEXT NOT NULL,
    salt BIGINT NOT NULL,
    generation BIGINT NOT NULL DEFAULT 0,  -- The last pass that began to write.
    settled BIGINT NOT NULL DEFAULT 0,     -- The last that finished. Articles of a later generation await grouping.
    counts TEXT,
    checked_at DATETIME(3),                -- When a pass last succeeded, whether or not it found work.
    failure TEXT,                          -- What has gone wrong since.
    due_at DATETIME(3)                     -- When a daemon will have made its next pass.
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS {articles} (
    article_id {key} NOT NULL PRIMARY KEY,
    original_id {key} NOT NULL,
    status VARCHAR(16) NOT NULL DEFAULT 'ok',
    simhash BIGINT UNSIGNED,
    published_microseconds BIGINT,
    source_checksum INT UNSIGNED NOT NULL DEFAULT 0,
    generation BIGINT NOT NULL DEFAULT 0,
    sketch MEDIUMBLOB,
    KEY (original_id),
    KEY (generation)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS {links} (
    link_id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    article_id {key} NOT NULL,
    duplicate_of {key} NOT NULL,
    kind VARCHAR(8) NOT NULL,
    score DOUBLE NOT NULL,
    coverage DOUBLE NOT NULL,
    hamming TINYINT NOT NULL,
    euclidean DOUBLE NOT NULL,
    manhattan DOUBLE NOT NULL,
    pearson DOUBLE NOT NULL,
    cosine DOUBLE NOT NULL,
    tanimoto DOUBLE NOT NULL,
    jaccard DOUBLE NOT NULL,
    lcs DOUBLE NOT NULL,
    edit DOUBLE NOT NULL,
    levenshtein DOUBLE NOT NULL,
    marked BOOLEAN NOT NULL,
    KEY (article_id),
    KEY (duplicate_of),
    KEY (marked)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

-- Kept by each pass, so that the largest groups are found without counting every article.
CREATE TABLE IF NOT EXISTS {sizes} (
    original_id {key} NOT NULL PRIMARY KEY,
    size INT NOT NULL,
    KEY (size)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE OR REPLACE SQL SECURITY INVOKER VIEW {groups} AS SELECT original_id, size FROM {sizes};

-- Ids are kept as text here, so that rulings outlast a change in the type of the key.
CREATE TABLE IF NOT EXISTS {marks} (
    mark_id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    first_id TEXT NOT NULL,
    second_id TEXT NOT NULL,
    ruling VARCHAR(9) NOT NULL,
    marked_at DATETIME NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

CREATE TABLE IF NOT EXISTS {runs} (
    run_id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    started_at DATETIME(3) NOT NULL,
    finished_at DATETIME(3),
    outcome VARCHAR(11) NOT NULL,
    articles_read BIGINT NOT NULL DEFAULT 0,
    articles_deleted BIGINT NOT NULL DEFAULT 0,
    not_compared BIGINT NOT NULL DEFAULT 0,
    bad_dates BIGINT NOT NULL DEFAULT 0,
    pairs_checked BIGINT NOT NULL DEFAULT 0,
    links_written BIGINT NOT NULL DEFAULT 0,
    capped BIGINT NOT NULL DEFAULT 0,
    error TEXT
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;
