#!/bin/sh
# Stands first on PATH as "docker" where the machine lacks CAP_SYS_RESOURCE, so that --privileged cannot be granted.
# A node does not need that capability: ask for the rest. A later --privileged belongs to the inner command.
verb=$1
narrowed=false
for argument; do
	shift
	if [ "$argument" != --privileged ] || $narrowed; then
		set -- "$@" "$argument"
		continue
	fi
	narrowed=true
	if [ "$verb" = run ]; then
		set -- "$@" --cap-add=ALL --cap-drop=SYS_RESOURCE --security-opt=systempaths=unconfined \
			'--device-cgroup-rule=a *:* rwm' --device=/dev/kmsg:/dev/kmsg:r
	fi
done
PATH=${PATH#*"${0%/*}":} exec docker "$@"
