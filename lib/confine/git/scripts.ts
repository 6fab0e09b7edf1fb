// The scripts that read and change the private repository. A command can write that repository's config, and so make git
// run anything, which is why these always run confined. `$1` is a folder for the files that they take and give.

const PREAMBLE = `
cd "$1" || exit
git() { command git -c core.hooksPath=/dev/null -c core.fsmonitor= -c core.splitIndex=false "$@"; }
`;

/** The exit code with which `EXPORT` says that the repository is beyond use. */
export const DAMAGED = 3;

/**
 * Writes `state`, whose lines are each a word and a value, and `pack`, which has the objects that those lines need. It
 * reads `known`, the refs that the real repository has, and `had`, the objects that it is known to have.
 */
export const EXPORT = String.raw`${PREAMBLE}
git cat-file -e "$2" && git for-each-ref --format='%(objectname) %(refname)' refs/heads refs/tags >refs || exit ${DAMAGED}
cp -p "$GIT_DIR/index" index 2>/dev/null
export GIT_INDEX_FILE="$PWD/index"
{
  git symbolic-ref -q HEAD | sed 's/^/head /'
  git rev-parse -q --verify HEAD | sed 's/$/ commit/'
  git write-tree 2>/dev/null | sed 's/$/ tree/'
  grep -vxFf known refs
  git log -g --format='%H stash' refs/stash -- 2>/dev/null
  sed 's/$/ merging/' "$GIT_DIR/MERGE_HEAD" 2>/dev/null
  for file in MERGE_AUTOSTASH rebase-merge/autostash rebase-apply/autostash; do
    [ -f "$GIT_DIR/$file" ] && echo "$(cat "$GIT_DIR/$file") stash"
  done
} >state
cp "$GIT_DIR/logs/HEAD" reflog 2>/dev/null
git ls-files -z -t | perl -0 -ne 'print if s/^S //' >sparse
{ grep -v '^head ' state | cut -d' ' -f1; sed 's/^/^/' had; } | git pack-objects -q --revs --local --stdout >pack
`;

/**
 * Applies `updates`, which are commands for `git update-ref`, and copies the folder `files` into the repository. With a
 * file named `replace`, it first moves the repository's contents aside.
 */
export const IMPORT = String.raw`${PREAMBLE}
if [ -e replace ]; then
  aside=$(mktemp -d "$GIT_DIR/damaged.XXXXXX") || exit
  for path in "$GIT_DIR"/*; do case $path in */damaged.* | */modules) ;; *) mv "$path" "$aside" ;; esac; done
fi
[ ! -d files ] || cp -Rpf files/. "$GIT_DIR" || exit
[ ! -e files/index ] || git ls-files -z --stage | perl -0 -ne 'print if s/^160000 .*?\t//' |
  git update-index -z --no-assume-unchanged --stdin
# One ref that cannot be written must not hold back the others.
git update-ref --no-deref --stdin <updates ||
  while read -r update; do echo "$update" | git update-ref --no-deref --stdin; done <updates
exit 0
`;
