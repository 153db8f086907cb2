-- The result tables, in schema version 2. gather-dedup fills in their names, the type of an id, and how much of an id
-- is indexed. docs/results.md describes the public columns.

-- One row: how the results were made, and how far they have got. Every version has this table and these columns.
CREATE TABLE IF NOT EXISTS {state} (
    id TINYINT NOT NULL PRIMARY KEY,
    schema_version INT NOT NULL,
    settings TEXT NOT NULL,
    salt BIGINT NOT NULL,                  -- Random. It names an edition: the passes from one rebuild to the next.
    generation BIGINT NOT NULL DEFAULT 0,  -- The edition's entries in the journal are those after this one,
    settled BIGINT NOT NULL DEFAULT 0,     -- up to this one. Any others are a pass's unpublished work, or litter.
    counts TEXT,
    checked_at DATETIME(3),                -- When the last pass that succeeded began, whether or not it found work.
    failure TEXT,                          -- What has gone wrong since.
    due_at DATETIME(3)                     -- When a daemon will have made its next pass.
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

-- The tables of articles, and how each was read.
CREATE TABLE IF NOT EXISTS {sources} (
    source VARCHAR(129) NOT NULL PRIMARY KEY,
    record MEDIUMTEXT NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

-- A row that changes is replaced by one with the next version.
CREATE TABLE IF NOT EXISTS {articles} (
    article_id {key} NOT NULL,
    original_id {key} NOT NULL,
    status VARCHAR(16) NOT NULL,
    simhash BIGINT UNSIGNED,
    source VARCHAR(129) COLLATE utf8mb4_bin NOT NULL,
    original_source VARCHAR(129) COLLATE utf8mb4_bin NOT NULL,
    is_original BOOLEAN NOT NULL,
    source_site VARCHAR(255) NOT NULL,
    source_published_at DATETIME(6),
    version BIGINT NOT NULL PRIMARY KEY,
    KEY article_id (article_id{indexed}, source),
    KEY original_id (original_id{indexed}, original_source)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS {links} (
    link_id BIGINT NOT NULL PRIMARY KEY,
    article_id {key} NOT NULL,
    duplicate_of {key} NOT NULL,
    kind VARCHAR(16) NOT NULL,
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
    source VARCHAR(129) COLLATE utf8mb4_bin NOT NULL,
    duplicate_of_source VARCHAR(129) COLLATE utf8mb4_bin NOT NULL,
    KEY article_id (article_id{indexed}, source),
    KEY duplicate_of (duplicate_of{indexed}, duplicate_of_source)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

-- Kept by each pass, so that the largest groups are found without counting every article.
CREATE TABLE IF NOT EXISTS {sizes} (
    slot INT NOT NULL PRIMARY KEY,
    original_id {key} NOT NULL,
    original_source VARCHAR(129) COLLATE utf8mb4_bin NOT NULL,
    size INT NOT NULL,
    KEY original_id (original_id{indexed}),
    KEY size (size)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE OR REPLACE SQL SECURITY INVOKER VIEW {groups} AS SELECT original_id, size, original_source FROM {sizes};

-- Here and in the rulings, ids are text, so that they outlast a change in the type of a key.
CREATE TABLE IF NOT EXISTS {deletions} (
    version BIGINT NOT NULL PRIMARY KEY,
    source VARCHAR(129) NOT NULL,
    article_id TEXT NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

CREATE TABLE IF NOT EXISTS {rulings} (
    ruling_id BIGINT NOT NULL PRIMARY KEY,
    ruling VARCHAR(9) NOT NULL,
    first_source VARCHAR(129) NOT NULL,
    first_id TEXT NOT NULL,
    second_source VARCHAR(129),
    second_id TEXT,
    is_sampled BOOLEAN NOT NULL,
    marked_at DATETIME NOT NULL,
    witness MEDIUMTEXT NOT NULL,  -- What the articles said, by which a later row under the same id is told from them.
    seen VARCHAR(40) NOT NULL,    -- The rows' checksums when that was last done; or, for junk, the body's digest.
    holds BOOLEAN NOT NULL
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

-- All that a pass needs of earlier ones: see pipeline/group/journal.py. An entry never changes.
CREATE TABLE IF NOT EXISTS {journal} (
    entry BIGINT NOT NULL PRIMARY KEY,
    token BIGINT NOT NULL,  -- Random, and the same throughout a pass.
    contents MEDIUMBLOB NOT NULL,
    sketches MEDIUMBLOB NOT NULL,
    labels MEDIUMBLOB NOT NULL  -- A line of title and URL for each article, to search in.
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;
