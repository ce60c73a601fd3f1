#!/usr/bin/env bash
# Builds the programs that go.mod pins into .tools/bin, unless those builds are there. The
# manifests of each of Cluster API's managers go into .tools/share, under its name.
#
# One module pins them all, so that Kubernetes's libraries are compiled once.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

tools="$(cd ../.. && pwd)/.tools"
# The pin's content, as a checkout or a rebase changes the files' times.
pin=$(cat go.mod go.sum | cksum)

# install NAME PACKAGE [KUSTOMIZATION]: the last is a folder in the package.
install() {
  local program="$tools/bin/$1" stamp="$tools/bin/.$1.pin"
  [[ -x "$program" && -f "$stamp" && "$(<"$stamp")" == "$pin" ]] && return
  if ! command -v go >/dev/null; then
    echo "tools: $1 is built from source; install Go $(sed -n 's/^go //p' go.mod) or later" >&2
    exit 1
  fi
  echo "tools: building $1, which may take some minutes" >&2
  mkdir -p "$tools/bin" "$tools/share"
  go build -trimpath -ldflags='-s -w' -o "$program" "$2"
  if (($# > 2)); then
    "$tools/bin/kustomize" build "$(go list -f '{{.Dir}}' "$2")/$3" >"$tools/share/$1.yaml"
  fi
  echo "$pin" >"$stamp"
}

install gardener-apiserver github.com/gardener/gardener/cmd/gardener-apiserver
install capi-core sigs.k8s.io/cluster-api/core config/default
install capi-control-plane sigs.k8s.io/cluster-api/controlplane/kubeadm config/default
install capi-bootstrap sigs.k8s.io/cluster-api/bootstrap/kubeadm config/default
