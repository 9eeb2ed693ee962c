#!/bin/sh
# Runs the server that this file is named for, prints its exit status, and ends it when the harness lets go of the
# lifeline. The kernel lets go for a harness that is killed, which no signal handler could do.
dir=${0%/*}
name=${0##*/}
[ "$1" != --help ] || exec "$dir/$name.real" --help

# envtest stops a server by signalling this process group. Outlive the server, so that envtest waits for it.
trap '' TERM PIPE
# Opening a pipe to read waits for a writer, so be one for a moment.
exec 4<>"$dir/lifeline" 3<"$dir/lifeline" 4>&-
"$dir/$name.real" "$@" >"$dir/$name.log" 2>&1 &
server=$!
{
	read -r _ <&3
	kill -KILL "$server"
} >/dev/null 2>&1 &
watcher=$!

wait "$server"
status=$?
kill -KILL "$watcher" 2>/dev/null
wait "$watcher"
# If nobody is left to hear the status, nobody is left to remove the files either.
echo "$status" 2>/dev/null || rm -rf "$dir"
