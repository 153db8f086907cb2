#!/bin/bash
# The MySQL image runs this once, to make the account. Its own MYSQL_PASSWORD goes into SQL unescaped.
password=$(printf %s "$GATHER_DEDUP_PASSWORD" | sed "s/[\\\\']/&&/g")
MYSQL_PWD=$MYSQL_ROOT_PASSWORD mysql --user=root --default-character-set=utf8mb4 <<SQL
CREATE USER 'gather'@'%' IDENTIFIED BY '$password';
GRANT ALL ON gather.* TO 'gather'@'%';
SQL
