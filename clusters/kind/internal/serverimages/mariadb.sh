#!/bin/bash
# Makes the user and the database at the first start, and then runs the server.
set -euo pipefail

data=/var/lib/mariadb
server=(mariadbd --no-defaults --user=mysql --datadir="$data" --skip-name-resolve)

# Prints $2 between two of the mark $1.
quoted() { printf '%s' "$1${2//"$1"/$1$1}$1"; }

install --directory --owner=mysql --group=mysql /run/mysqld
if [[ ! -d $data ]]; then
	mariadb-install-db --no-defaults --user=mysql --datadir="$data" --skip-test-db
	database=$(quoted '`' "$MARIADB_DATABASE")
	"${server[@]}" --bootstrap --sql-mode=NO_BACKSLASH_ESCAPES <<-SQL
		FLUSH PRIVILEGES;
		CREATE DATABASE $database;
		GRANT ALL ON $database.* TO $(quoted "'" "$MARIADB_USER")@'%' IDENTIFIED BY $(quoted "'" "$MARIADB_PASSWORD");
	SQL
fi
exec "${server[@]}" "$@"
