# shellcheck shell=bash
# The arguments of dist.sh and image.sh, which make/dist.mk runs in the checkout's root.

fail() {
  echo "error: $*" >&2
  exit 1
}

(($# == 4)) || fail "usage: $0 BINARIES OUTPUT VERSION RUST_TARGET"
# shellcheck disable=SC2034 # read by the scripts that source this one
binaries=$1 output=$2 version=$3 target=$4

# The platform in Go's words, which OCI and krew use.
# shellcheck disable=SC2034
case $target in
  x86_64-*) architecture=amd64 ;;
  aarch64-*) architecture=arm64 ;;
  *) fail "$target is neither x86_64 nor aarch64" ;;
esac
# shellcheck disable=SC2034
case $target in
  *-linux-*) os=linux ;;
  *-darwin) os=darwin ;;
  *) fail "$target is neither Linux nor macOS" ;;
esac

# built NAME: the path of one of Trellis's binaries.
built() {
  [[ -x "$binaries/$1" ]] || fail "$binaries has no $1"
  echo "$binaries/$1"
}

umask 022
mkdir -p "$output"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
