import pytest

from pipeline.db.server.query import run_query
from pipeline.model import DedupError


def ask(crawl, sql, may_write=False):
    with run_query(crawl.database, sql, may_write) as rows:
        return list(rows)


@pytest.mark.parametrize(
    "sql",
    [
        "SET GLOBAL max_connections = @@GLOBAL.max_connections",
        "/* SELECT */ set persist no_such_setting = 1",
        "-- SELECT\nKILL 0",
        "FLUSH STATUS",
        "LOCK TABLES articles READ",
        "CALL tidy()",
        "PREPARE s FROM 'SELECT 1'",
        "EXECUTE s",
        "DO 1",
        "ANALYZE TABLE articles",
        "SELECT 1 INTO/**/OUTFILE '/no/such/folder/a'",
        "SELECT 'a\\'' INTO DUMPFILE '/no/such/folder/a' -- '",
        "SELECT 1--1 FROM articles FOR UPDATE",
        "(SELECT * FROM articles LOCK IN SHARE MODE)",
        "SELECT * FROM articles FOR # why\n SHARE",
        "SELECT `GET_LOCK` ('a', 0)",
        "/*!50000 FLUSH STATUS */",
        "SELECT 1 /*M! , 2 */",
        "DELETE FROM articles",
    ],
)
def test_only_reading_is_allowed(crawl, sql):
    with pytest.raises(DedupError, match="add --write"):
        ask(crawl, sql)


@pytest.mark.parametrize(
    ("sql", "value"),
    [
        ("-- Don't KILL it.\n# Nor this.\n/* for update */ (select 1);", 1),
        ("SELECT 'it\\'s for update /*! 100%' AS `into outfile`", "it's for update /*! 100%"),
        ("SELECT /*+ MAX_EXECUTION_TIME(1000) */ REPLACE('a', 'a', \"for share\")", "for share"),
        ("SHOW TABLES", "articles"),
        ("DESCRIBE articles", "id"),
    ],
)
def test_words_in_strings_and_comments_do_not_count(crawl, sql, value):
    assert ask(crawl, sql)[0][0] == value


def test_write_allows_the_rest(crawl):
    ask(crawl, "INSERT INTO articles (id) VALUES (7)", may_write=True)
    assert ask(crawl, "SELECT id FROM articles FOR UPDATE", may_write=True) == [(7,)]
