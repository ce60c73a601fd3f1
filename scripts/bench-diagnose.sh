#!/usr/bin/env bash
# Times `kubectl trellis diagnose` and ripgrep on a generated system log, each on one thread, and
# then `diagnose` on a log in which every line is a different near-match of some rule.
# Usage: bench-diagnose.sh RELEASE_DIR. BYTES sets each log's size, and RG the path of ripgrep.
set -euo pipefail

release=${1:?usage: bench-diagnose.sh RELEASE_DIR}
bytes=${BYTES:-1000000000}
rg=${RG:-rg}
rules=$(dirname "$0")/../crates/diagnose/rules

fail() {
  echo "error: $1" >&2
  exit 1
}
command -v "$rg" >/dev/null || fail "ripgrep is missing: install it, or set RG to its path"
gnu_time=$(type -P gtime || type -P time) || fail "GNU time is missing: install the package time"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

files=()
for file in "$rules"/*.yaml; do
  [[ $file == */causes.yaml ]] || files+=("$file")
done
"$release/examples/bench_input" patterns "${files[@]}" >"$work/patterns"
"$release/examples/bench_input" log "$bytes" >"$work/log"

# measure NAME EXPECTED_EXIT COMMAND...
measure() {
  local name=$1 expected=$2 status=0
  shift 2
  "$gnu_time" --quiet --format '%e %U %S %M' --output "$work/time" "$@" >"$work/out" || status=$?
  [[ $status == "$expected" ]] || fail "$name exited with $status"
  awk -v name="$name" -v bytes="$bytes" '{
    printf "%-22s %8.1f %8.1f %8.0f %12.0f %13.1f\n", name, $1, $2 + $3, bytes / 1e6 / $1,
      bytes / 1e6 / ($2 + $3), $4 / 1024
  }' "$work/time"
}

echo "$((bytes / 1000000)) MB in each log, $(wc -l <"$work/patterns") patterns, $("$rg" --version | sed -n 1p)"
printf '%-22s %8s %8s %8s %12s %13s\n' '' 'wall s' 'CPU s' 'MB/s' 'MB/CPU s' 'peak RSS MiB'
measure 'trellis, system log' 1 "$release/kubectl-trellis" diagnose "$work/log"
sed -n 1p "$work/out" | grep -q DiskFull || fail "the cause on the log's last line does not lead"
# Within its default limits ripgrep falls back to a far slower engine. A mapped file would count as memory.
measure 'ripgrep, system log' 0 "$rg" --no-config --threads 1 --no-mmap --no-unicode --count \
  --regex-size-limit 1G --dfa-size-limit 1G --file "$work/patterns" "$work/log"

"$release/examples/bench_input" near-matches "$bytes" "${files[@]}" >"$work/log"
measure 'trellis, near-matches' 1 "$release/kubectl-trellis" diagnose "$work/log"
