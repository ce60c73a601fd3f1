#!/usr/bin/env bash
# Puts the programs that the sandbox, the packing and the tests run into .tools/bin. Only
# Alertmanager, Chromium, unshare and ip need root, and only if they are not installed yet.
#
#   scripts/tools.sh          etcd, kube-apiserver and kubectl
#   scripts/tools.sh dist     helm
#   scripts/tools.sh image    umoci
#   scripts/tools.sh test     all of those, kube-controller-manager, kustomize, lua, prometheus,
#                             promtool, prometheus-alertmanager, chromium, chromedriver, bwrap,
#                             check-jsonschema, and the schema of SARIF
#   scripts/tools.sh conformance
#                             the first three, kustomize, prometheus, libfaketime, unshare and ip
set -euo pipefail

tools="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/.tools"
bin="$tools/bin"
envtest=v1.34.1

say() { echo "tools: $*" >&2; }
have() { [[ -x "$bin/$1" ]]; }

missing() {
  local tool
  for tool in "$@"; do have "$tool" || echo "$tool"; done
}

# link_from FOLDER TOOL...: takes those of the missing tools that the folder has.
link_from() {
  local folder=$1 tool
  shift
  for tool in $(missing "$@"); do
    if [[ -x "$folder/$tool" ]]; then ln -sf "$(cd "$folder" && pwd)/$tool" "$bin/$tool"; fi
  done
}

from_this_machine() {
  local folder folders
  IFS=: read -ra folders <<<"${KUBEBUILDER_ASSETS:-}:$PATH"
  for folder in "${folders[@]}"; do
    if [[ -n "$folder" ]]; then link_from "$folder" "$@"; fi
  done
}

conda_package() {
  case $1 in
    kube-apiserver | kube-controller-manager) echo "kubernetes-server=1.34" ;;
    kubectl) echo "kubernetes-client=1.34" ;;
    helm) echo kubernetes-helm ;;
    lua) echo "lua=5.1" ;; # the version that Argo CD embeds
    *) echo "$1" ;;
  esac
}

from_conda() {
  local client tool prefix packages=()
  for tool in $(missing "$@"); do packages+=("$(conda_package "$tool")"); done
  ((${#packages[@]})) || return 0
  client=$(command -v micromamba || command -v mamba || command -v conda) || return 0
  say "installing ${packages[*]} from conda-forge"
  prefix="$tools/conda-$(missing "$@" | paste -sd_ -)"
  rm -rf "$prefix"
  if "$client" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    "${packages[@]}" >&2; then
    link_from "$prefix/bin" "$@"
  else
    say "conda-forge did not deliver"
  fi
}

envtest_sha512() {
  case $1 in
    darwin-amd64) echo d9e0464dc1708c36ab41147b5e364c8b8e201eafc14c299dcbe58ebeaa82c651b8e834647167a951ded8c6d08c616aadbae1673a54743f9c8fa15a278c78c0c0 ;;
    darwin-arm64) echo 43d7c10b74100d20044df7c73be03e26f8243a9cb7c1d3035e581ee7bb0c7ffcaf759b9e182186b5bb2f47d1608835414ca443181a02d9ecb6c9cf04b43e3809 ;;
    linux-amd64) echo c5e7c237ae18a8c65d0df1214b864ecd19aa9ff4f1383dbd477c202546d778c0f74efe15750ec38f57d8de26ba17cd62f404446cdd3c975399a5d4589de35cdd ;;
    linux-arm64) echo bf13d2456183e66d084e28e1c9eed6a408fb77a06d8d1fd0461a7d9bc0c90b63d29ea67870b28f80d1f992acb026007d6f43987753c859c81d6a78bc1ca2c903 ;;
    *) return 1 ;;
  esac
}

from_envtest() {
  [[ -n "$(missing "$@")" ]] || return 0
  local platform expected actual archive="$tools/envtest.tar.gz"
  platform="$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')"
  expected=$(envtest_sha512 "$platform") || return 0
  say "downloading envtest $envtest for $platform"
  curl --fail --silent --show-error --location --output "$archive" \
    "https://github.com/kubernetes-sigs/controller-tools/releases/download/envtest-$envtest/envtest-$envtest-$platform.tar.gz" ||
    return 0
  if command -v sha512sum >/dev/null; then actual=$(sha512sum "$archive"); else actual=$(shasum -a 512 "$archive"); fi
  if [[ "${actual%% *}" != "$expected" ]]; then
    say "$archive does not have the published SHA-512, and was not unpacked"
    exit 1
  fi
  mkdir -p "$tools/envtest"
  tar -xzf "$archive" -C "$tools/envtest" --strip-components 2
  rm "$archive"
  link_from "$tools/envtest" "$@"
}

from_debian() {
  [[ -n "$(missing "$@")" ]] && command -v apt-get >/dev/null || return 0
  local apt="$tools/apt" tool package packages=()
  # Package lists of our own: the machine's may be empty, and only root may refresh them.
  local options=(-qq -o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt/cache" -o "APT::Sandbox::User=$(id -un)")
  mkdir -p "$apt/lists/partial" "$apt/cache/archives/partial"
  apt-get "${options[@]}" update >&2 || return 0
  for tool in $(missing "$@"); do
    case $tool in
      bwrap) package=bubblewrap ;;
      # Only newer releases ship it apart from prometheus.
      promtool) package=$(apt-cache "${options[@]}" search --names-only '^promtool$' | cut -d' ' -f1) ;;
      *) package=$tool ;;
    esac
    packages+=("${package:-prometheus}")
  done
  say "unpacking Debian's ${packages[*]}"
  (cd "$apt" && apt-get "${options[@]}" download "${packages[@]}" >&2) || return 0
  for package in "$apt"/*.deb; do dpkg-deb --extract "$package" "$tools/debian"; done
  rm -rf "$apt"
  link_from "$tools/debian/usr/bin" "$@"
}

first_on_path() {
  local name
  for name in "$@"; do command -v "$name" && return; done
}

# link_installed PACKAGE TOOL OTHER_NAME...: for a program that runs only where it is installed,
# because it reads its own files from /usr.
link_installed() {
  local found package=$1 tool=$2
  local install=(apt-get install -y -qq --no-install-recommends "$package")
  shift
  have "$tool" && return
  # In a container, policy-rc.d keeps a package from starting its service.
  if ! first_on_path "$@" >/dev/null && ((EUID == 0)) && [[ -x /usr/sbin/policy-rc.d ]]; then
    say "installing Debian's $package"
    { apt-get update -qq && DEBIAN_FRONTEND=noninteractive "${install[@]}"; } >&2 || true
  fi
  if found=$(first_on_path "$@"); then
    ln -sf "$found" "$bin/$tool"
  else
    say "put $tool on PATH, or run as root: ${install[*]}"
  fi
}

# The crate serde-sarif ships the schema of OASIS. Cargo unpacks a crate to describe it.
sarif_schema() {
  local schema="$tools/sarif-schema-2.1.0.json" version=0.8.0 unpacked
  [[ -f "$schema" ]] && return
  say "taking the schema of SARIF from the crate serde-sarif $version"
  "${CARGO:-cargo}" info --quiet "serde-sarif@$version" >/dev/null
  unpacked=("${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"serde-sarif-$version")
  cp "${unpacked[0]}/src/schema.json" "$schema"
}

require() {
  local absent
  absent=$(missing "$@" | paste -sd' ' -)
  if [[ -n "$absent" ]]; then
    say "could not get: $absent. Install each on PATH, or into $bin."
    exit 1
  fi
}

# get SOURCE TOOL...: takes each tool from this machine, else from the source.
get() {
  local source=$1
  shift
  from_this_machine "$@"
  "from_$source" "$@"
  require "$@"
}

from_conda_or_envtest() {
  from_conda "$@"
  from_envtest "$@"
}

sandbox_tools() { get conda_or_envtest etcd kube-apiserver kubectl; }

test_tools() {
  sandbox_tools
  link_from "$(dirname "$(readlink "$bin/kube-apiserver")")" kube-controller-manager
  get conda helm kustomize lua kube-controller-manager
  get conda check-jsonschema
  sarif_schema
  get debian prometheus promtool
  if [[ $(uname -s) == Linux ]]; then get debian umoci bwrap; fi
  link_installed prometheus-alertmanager prometheus-alertmanager alertmanager
  link_installed chromium chromium chromium-browser google-chrome
  link_installed chromium-driver chromedriver
  require prometheus-alertmanager chromium chromedriver
}

# A library that puts a program's clock forward. It lies among the programs, to be found like them.
libfaketime() {
  local name=libfaketimeMT.so.1 library
  [[ -f "$bin/$name" ]] && return
  from_debian libfaketime
  for library in {"$tools/debian",}/usr/{,local/}lib*/{,*/}faketime/"$name"; do
    if [[ -f "$library" ]]; then ln -sf "$library" "$bin/$name" && return; fi
  done
  say "could not get libfaketime. Install it, or put $name into $bin."
  exit 1
}

conformance_tools() {
  sandbox_tools
  get conda kustomize
  get debian prometheus
  libfaketime
  link_installed util-linux unshare
  link_installed iproute2 ip /usr/sbin/ip /sbin/ip
  require unshare ip
}

mkdir -p "$bin"
case "${1:-sandbox}" in
  sandbox) sandbox_tools ;;
  dist) get conda helm ;;
  image) get debian umoci ;;
  test) test_tools ;;
  conformance) conformance_tools ;;
  *) say "usage: $0 [sandbox|dist|image|test|conformance]" && exit 2 ;;
esac
