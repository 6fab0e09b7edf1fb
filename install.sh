#!/bin/sh
# Installs a release of CodeMonkey, which is one file, into ~/.local/bin or into the folder given as the argument.
# CODEMONKEY_RELEASE_URL names another place that has the release's files, such as a mirror.
set -eu

# The release workflow fills this in.
release_url=

fail() {
  echo "codemonkey: $1" >&2
  exit 1
}

download() {
  if command -v curl >/dev/null; then
    curl -fsSL -o "$2" "$url/$1"
  elif command -v wget >/dev/null; then
    wget -q -t 1 -O "$2" "$url/$1"
  else
    fail "Downloading needs curl or wget."
  fi || fail "Cannot download $url/$1. Nothing was installed."
}

checksum() {
  if command -v sha256sum >/dev/null; then
    sha256sum <"$1"
  elif command -v shasum >/dev/null; then
    shasum -a 256 <"$1"
  else
    fail "Checking the download needs sha256sum or shasum."
  fi
}

main() {
  case $#:${1-} in 0: | 1:[!-]*) ;; *) fail "Usage: install.sh [FOLDER]" ;; esac
  url=${CODEMONKEY_RELEASE_URL:-$release_url}
  url=${url%/}
  [ -n "$url" ] || fail "This copy belongs to no release. Use a release's install.sh, or set CODEMONKEY_RELEASE_URL."

  platform=$(uname -sm)
  case $platform in
    "Linux x86_64") target=x86_64-unknown-linux-gnu ;;
    "Linux aarch64" | "Linux arm64") target=aarch64-unknown-linux-gnu ;;
    "Darwin x86_64") target=x86_64-apple-darwin ;;
    "Darwin arm64") target=aarch64-apple-darwin ;;
    *) fail "There is no build for $platform. CodeMonkey runs on Linux and macOS, on x64 and arm64." ;;
  esac
  name=codemonkey-packed-$target

  dir=${1:-$HOME/.local/bin}
  # The file is downloaded beside its place, so that one rename replaces a version that may be running.
  draft=$(mkdir -p "$dir" && mktemp -d "$dir/.codemonkey.XXXXXX") || fail "Cannot write to $dir. Name another folder."
  trap 'rm -rf "$draft"' EXIT
  trap 'exit 1' HUP INT TERM
  dir=$(CDPATH='' cd "$dir" && pwd)
  [ ! -d "$dir/codemonkey" ] || fail "$dir/codemonkey is a folder. Name another folder to install into."

  download SHA256SUMS "$draft/sums"
  expected=$(sed -n "s/^\([0-9a-f]\{64\}\) [ *]$name\$/\1/p" "$draft/sums")
  [ -n "$expected" ] || fail "This release has no build for $platform."
  download "$name" "$draft/codemonkey"
  actual=$(checksum "$draft/codemonkey")
  [ "${actual%% *}" = "$expected" ] || fail "The checksum of $name is wrong. Nothing was installed."

  chmod 755 "$draft/codemonkey"
  version=$("$draft/codemonkey" --version </dev/null) ||
    fail "The program does not run here. On Linux it needs glibc. Nothing was installed."
  mv -f "$draft/codemonkey" "$dir/codemonkey"
  echo "Installed CodeMonkey $version as $dir/codemonkey"
  case :$PATH: in
    *":$dir:"*) ;;
    *) echo "That folder is not on your PATH yet. Add this to your shell's profile: export PATH=\"$dir:\$PATH\"" ;;
  esac
}

# Nothing runs before this last line, so a script whose own download was cut short does nothing.
main "$@"
