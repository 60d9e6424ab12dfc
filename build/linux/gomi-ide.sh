#!/bin/sh
# What the launcher entry runs. Unlike `gomi`, with no argument it opens the last folder, not the current one.
self=$(readlink -f "$0")
exec "${self%/*}/gomi" open --last "$@"
