#!/usr/bin/env bash
# Times `kubectl trellis diagnose`, on one thread, on a generated system log and then on a log in
# which every line is a different near-match of some rule.
# Usage: bench-diagnose.sh RELEASE_DIR. BYTES sets each log's size.
set -euo pipefail

release=${1:?usage: bench-diagnose.sh RELEASE_DIR}
bytes=${BYTES:-1000000000}
rules=$(dirname "$0")/../crates/diagnose/rules

fail() {
  echo "error: $1" >&2
  exit 1
}
gnu_time=$(type -P gtime || type -P time) || fail "GNU time is missing: install the package time"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

files=()
for file in "$rules"/*.yaml; do
  [[ $file == */causes.yaml ]] || files+=("$file")
done
"$release/examples/bench_input" log "$bytes" >"$work/log"

# measure NAME
measure() {
  local name=$1 status=0
  "$gnu_time" --quiet --format '%e %U %S %M' --output "$work/time" \
    "$release/kubectl-trellis" diagnose "$work/log" >"$work/out" || status=$?
  [[ $status == 1 ]] || fail "$name exited with $status"
  awk -v name="$name" -v bytes="$bytes" '{
    printf "%-22s %8.1f %8.1f %8.0f %12.0f %13.1f\n", name, $1, $2 + $3, bytes / 1e6 / $1,
      bytes / 1e6 / ($2 + $3), $4 / 1024
  }' "$work/time"
}

echo "$((bytes / 1000000)) MB in each log"
printf '%-22s %8s %8s %8s %12s %13s\n' '' 'wall s' 'CPU s' 'MB/s' 'MB/CPU s' 'peak RSS MiB'
measure 'system log'
sed -n 1p "$work/out" | grep -q DiskFull || fail "the cause on the log's last line does not lead"

"$release/examples/bench_input" near-matches "$bytes" "${files[@]}" >"$work/log"
measure near-matches
