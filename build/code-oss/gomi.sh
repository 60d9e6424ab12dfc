#!/bin/sh
# Code - OSS puts this folder on the PATH of its terminals.
exec "${0%/*}/../../../bin/gomi" "$@"
