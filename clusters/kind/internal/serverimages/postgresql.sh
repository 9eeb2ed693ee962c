#!/bin/bash
# Makes the user and the database at the first start, and then runs the command that it was given.
set -euo pipefail

export PGDATA=/var/lib/postgresql/data
PATH=$(echo /usr/lib/postgresql/*/bin):$PATH
as_postgres=(setpriv --reuid=postgres --regid=postgres --init-groups)

if [[ ! -e $PGDATA/PG_VERSION ]]; then
	install --directory --owner=postgres --group=postgres /run/postgresql
	printf '%s\n' "$POSTGRES_PASSWORD" >/run/password
	"${as_postgres[@]}" initdb --no-sync --encoding=UTF8 --auth=scram-sha-256 --username="$POSTGRES_USER" --pwfile=/run/password
	rm /run/password
	echo "listen_addresses = '*'" >>"$PGDATA/postgresql.conf"
	echo "host all all all scram-sha-256" >>"$PGDATA/pg_hba.conf"
	echo "CREATE DATABASE \"${POSTGRES_DB//\"/\"\"}\"" | "${as_postgres[@]}" postgres --single -F postgres
fi
exec "${as_postgres[@]}" "$@"
