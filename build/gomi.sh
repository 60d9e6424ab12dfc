#!/bin/sh
# Users link this launcher onto their PATH, so find the product from the link's target.
self=$(readlink -f "$0")
root=${self%/bin/*}
exec "$root/runtime/node/bin/node" --disable-warning=ExperimentalWarning "$root/lib/cli.mjs" "$@"
