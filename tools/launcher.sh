#!/bin/sh
# CodeMonkey. Behind this script is a gzipped tar of Deno and the program, which the first run unpacks.
# Running sessions load code from their own unpacked folder, so other versions' folders are left in place.
cm_unpack() (
  umask 077
  PATH=$PATH:/usr/bin:/bin
  cm_draft=$(mkdir -p "$1" && mktemp -d "$1/@HASH@.XXXXXX") || return
  # First runs can race. Each unpacks its own copy, and the one link that gets made decides.
  tail -n +@PAYLOAD_LINE@ "$0" | tar -xzof - -C "$cm_draft" && ln -sn "${cm_draft##*/}" "$1/@HASH@" && return
  rm -rf "$cm_draft"
  [ -x "$1/@HASH@/deno" ]
) 2>/dev/null
cm_cache=${XDG_CACHE_HOME:-${HOME:+$HOME/.cache}}
cm_cache=${cm_cache:+$cm_cache/codemonkey}
if [ ! -x "$cm_cache/@HASH@/deno" ] && { [ -z "$cm_cache" ] || ! cm_unpack "$cm_cache"; }; then
  # Without a home to write in. In a shared folder, only what belongs to this user is run.
  cm_cache=/tmp/codemonkey-$(command -p id -u)
  command -p mkdir -m 700 "$cm_cache" 2>/dev/null
  if [ -L "$cm_cache" ] || [ ! -O "$cm_cache" ] ||
    { [ ! -x "$cm_cache/@HASH@/deno" ] && ! cm_unpack "$cm_cache"; }; then
    echo "codemonkey: cannot unpack itself. Set XDG_CACHE_HOME to a folder with 200 MB free where programs can run." >&2
    exit 1
  fi
fi
cm_dir=$cm_cache/@HASH@
export CODEMONKEY_SAVED_DENO_DIR="${DENO_DIR+=$DENO_DIR}" DENO_DIR="$cm_dir/cache"
export CODEMONKEY_SAVED_DENO_NO_UPDATE_CHECK="${DENO_NO_UPDATE_CHECK+=$DENO_NO_UPDATE_CHECK}" DENO_NO_UPDATE_CHECK=1
# Where there is no Node, Deno would put a stand-in for it on the PATH, which sessions would inherit.
export CODEMONKEY_SAVED_DENO_DISABLE_NODE_SHIM="${DENO_DISABLE_NODE_SHIM+=$DENO_DISABLE_NODE_SHIM}" DENO_DISABLE_NODE_SHIM=1
# Deno does not start in a folder that has been deleted, as a session's worktree is when that ends.
[ . -ef "$PWD" ] || { cd / && export CODEMONKEY_NO_CWD=1; }
# Deno's code cache holds only what was compiled before the first line ran, so the small entry is compiled whole.
case ${1-} in @QUICK_COMMANDS@) cm_entry=@QUICK_ENTRY@ cm_flags=,--no-lazy ;; *) cm_entry=main.ts cm_flags= ;; esac
# Left to grow, V8's young generation alone makes a long stream take three times the memory of a short one.
exec "$cm_dir/deno" run -A --v8-flags=--max-semi-space-size=2$cm_flags --cached-only --no-lock --node-modules-dir=manual --config "$cm_dir/deno.json" "$cm_dir/$cm_entry" "$@"
