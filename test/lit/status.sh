#!/bin/sh
# status.sh STATUS COMMAND...: succeeds if the command ends with exactly that status.
expected=$1
shift
"$@"
actual=$?
[ "$actual" -eq "$expected" ] || { echo "exit status $actual, expected $expected" >&2 && exit 1; }
