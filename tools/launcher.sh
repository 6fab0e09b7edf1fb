#!/bin/sh
# CodeMonkey build @HASH@
# Behind this script is a gzipped tar of the program, which the first run unpacks. The tar has Deno too, except in the
# npm package, which is the same for every platform and has npm install Deno beside it.
set +f
cm_has_deno=@HAS_DENO@
# Whether cm_dir has all that a start needs. The program checks a package's files itself, before it loads them.
cm_is_whole() {
  [ -x "$cm_dir/deno" ] && [ -s "$cm_dir/deno" ] && [ -s "$cm_dir/deno.json" ] && [ -s "$cm_dir/main.ts" ] &&
    set -- "$cm_dir"/lib/bundle/* && [ $# -ge @BUNDLE_FILES@ ]
}
# Prints the path of the Deno that belongs to a file without one.
cm_find_deno() (
  PATH=$PATH:/usr/bin:/bin
  # A running program reads this file through its descriptor, and may have outlived the package.
  case $0 in /proc/*/fd/*) echo "${0%/fd/*}/exe" && exit ;; /*) cm_path=$0 ;; *) cm_path=./$0 ;; esac
  while CDPATH= cd -P "${cm_path%/*}/" && cm_path=$(readlink "./${cm_path##*/}"); do
    case $cm_path in /*) ;; *) cm_path=./$cm_path ;; esac
  done
  cm_path=$PWD
  while [ -n "$cm_path" ]; do
    for cm_deno in "$cm_path"/node_modules/@deno/*/deno; do
      case $("$cm_deno" --version 2>/dev/null </dev/null) in "deno @DENO_VERSION@ "*) printf %s "$cm_deno" && exit ;; esac
    done
    cm_path=${cm_path%/*}
  done
  exit 1
)
cm_unpack() (
  umask 077
  PATH=$PATH:/usr/bin:/bin
  mkdir -p "${cm_dir%/*}" && true >>"$cm_dir.runs" && chmod 700 "$cm_dir.runs" && [ -x "$cm_dir.runs" ] || exit
  cm_draft=$(mktemp -d "$cm_dir.XXXXXX") || exit
  # Runs can race. Each unpacks its own copy, and moves into place whatever is still missing.
  tail -n +@PAYLOAD_LINE@ "$0" | tar -xzof - -C "$cm_draft" &&
    { $cm_has_deno || { cm_deno=$(cm_find_deno) && cp "$cm_deno" "$cm_draft/deno"; }; } &&
    DENO_DIR=$cm_draft/cache DENO_NO_UPDATE_CHECK=1 "$cm_draft/deno" run -A --no-config "$cm_draft/settle.ts" "$cm_dir"
  rm -rf "$cm_draft"
) </dev/null >/dev/null 2>&1
# Tries a cache folder. An empty file that cannot be run marks one on a noexec mount, which is passed over at no cost.
cm_try() {
  cm_dir=$1/@HASH@
  cm_is_whole && return
  [ -e "$cm_dir.runs" ] && [ ! -x "$cm_dir.runs" ] && return 1
  cm_unpack
  cm_is_whole
}
# In a shared folder, only what belongs to this user is run.
cm_is_private() {
  case $1 in /tmp/codemonkey-*/* | /var/tmp/codemonkey-*/*) return 0 ;; /tmp/codemonkey-* | /var/tmp/codemonkey-*) ;; *) return 0 ;; esac
  [ -d "$1" ] || command -p mkdir -m 700 "$1" 2>/dev/null
  [ ! -L "$1" ] && [ -O "$1" ]
}
cm_find() {
  [ -n "${XDG_CACHE_HOME-}" ] && cm_try "$XDG_CACHE_HOME/codemonkey" && return
  [ -n "${HOME-}" ] && cm_try "$HOME/.cache/codemonkey" && return
  cm_own=codemonkey-$(command -p id -u)
  for cm_shared in /tmp /var/tmp; do cm_is_private "$cm_shared/$cm_own" && cm_try "$cm_shared/$cm_own" && return; done
  if ! $cm_has_deno && ! cm_find_deno >/dev/null; then
    echo "codemonkey: npm installed no Deno @DENO_VERSION@ that runs here. Install again with --include=optional, on macOS or on Linux with glibc." >&2
    exit 1
  fi
  echo "codemonkey: cannot unpack itself. Set XDG_CACHE_HOME to a folder with 200 MB free where programs can run." >&2
  exit 1
}
# A running program has its own folder restored, and is told where to start its other roles from.
case ${1-} in __unpack | __unpack-again)
  cm_dir=$2
  { cm_is_private "${2%/*}" && { [ "$1" = __unpack ] || cm_unpack; cm_try "${2%/*}"; }; } || cm_find
  printf %s "$cm_dir"
  exit
esac
cm_find
# Prints a file that needs nothing beside it, for another machine.
case ${1-} in __copy)
  PATH=$PATH:/usr/bin:/bin
  $cm_has_deno && exec cat "$0"
  cm_unpack
  head -n $((@PAYLOAD_LINE@ - 1)) "$0" | sed 's/^cm_has_deno=.*/cm_has_deno=true/' && cd "$cm_dir" &&
    COPYFILE_DISABLE=1 tar -czf - deno deno.json ./*.ts lib node_modules
  exit
esac
case $0 in /*) cm_file=$0 ;; *) cm_file=$PWD/$0 ;; esac
export CODEMONKEY_SAVED_CODEMONKEY_PACKED= CODEMONKEY_PACKED="$cm_file"
export CODEMONKEY_SAVED_DENO_DIR="${DENO_DIR+=$DENO_DIR}" DENO_DIR="$cm_dir/cache"
export CODEMONKEY_SAVED_DENO_NO_UPDATE_CHECK="${DENO_NO_UPDATE_CHECK+=$DENO_NO_UPDATE_CHECK}" DENO_NO_UPDATE_CHECK=1
# Where there is no Node, Deno would put a stand-in for it on the PATH, which sessions would inherit.
export CODEMONKEY_SAVED_DENO_DISABLE_NODE_SHIM="${DENO_DISABLE_NODE_SHIM+=$DENO_DISABLE_NODE_SHIM}" DENO_DISABLE_NODE_SHIM=1
# Deno does not start in a folder that has been deleted, as a session's worktree is when that ends.
[ . -ef "$PWD" ] || { cd / && export CODEMONKEY_NO_CWD=1; }
# Deno's code cache holds only what was compiled before the first line ran, so the small entry is compiled whole.
case ${1-} in @QUICK_COMMANDS@) cm_entry=@QUICK_ENTRY@ cm_flags=,--no-lazy ;; *) cm_entry=main.ts cm_flags= ;; esac
# Left to grow, V8's young generation alone makes a long stream take three times the memory of a short one.
# Without --quiet, a slow import makes Deno draw a progress bar, which erases rows of the console.
exec "$cm_dir/deno" run -A --quiet --v8-flags=--max-semi-space-size=2$cm_flags --cached-only --no-lock --node-modules-dir=manual --config "$cm_dir/deno.json" "$cm_dir/$cm_entry" "$@"
