#!/usr/bin/env bash
# Builds the gardener-apiserver that go.mod pins into .tools/bin, unless that build is there.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

bin="$(cd ../.. && pwd)/.tools/bin"
# The pin's content, as a checkout or a rebase changes the files' times.
stamp="$bin/.gardener-apiserver.pin"
pin=$(cat go.mod go.sum | cksum)
[[ -x "$bin/gardener-apiserver" && -f "$stamp" && "$(<"$stamp")" == "$pin" ]] && exit 0

if ! command -v go >/dev/null; then
  echo "tools: gardener-apiserver is built from source; install Go $(sed -n 's/^go //p' go.mod) or later" >&2
  exit 1
fi
echo "tools: building gardener-apiserver, which takes some minutes" >&2
mkdir -p "$bin"
GOBIN="$bin" go install -trimpath -ldflags='-s -w' tool
echo "$pin" >"$stamp"
