#!/usr/bin/env bash
# Starts a sandbox, shows what becomes of good and broken Runtimes and of a rollout, and stops.
# Run it through `make demo`, which builds the binaries and puts them and kubectl on PATH.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

folder=$(mktemp -d)
export KUBECONFIG="$folder/kubeconfig" KUBECACHEDIR="$folder/cache"

trellis-sandbox up --dir "$folder" >"$folder/output" 2>&1 &
sandbox=$!

stop() {
  kill "$sandbox" 2>/dev/null || true
  wait "$sandbox" || true
  rm -rf "$folder"
}
trap stop EXIT

heading() { printf '\n== %s\n' "$*"; }

# The plugin exits with 1 when it finds a problem, and finding them is the point here.
show() {
  printf '\n$ %s\n' "$*"
  "$@" || [[ $? == 1 && $2 == trellis ]]
}

# patiently WHAT COMMAND...: repeats the command until it succeeds.
patiently() {
  local what=$1 deadline=$((SECONDS + 300))
  shift
  until "$@"; do
    if ! kill -0 "$sandbox" 2>/dev/null || ((SECONDS > deadline)); then
      echo "demo: gave up waiting for $what" >&2
      cat "$folder/output" >&2
      exit 1
    fi
    sleep 1
  done
}

# doomed NAME FAILURE: a valid Runtime whose Shoot the simulated cloud will fail.
doomed() {
  kubectl patch --local --filename config/samples/minimal.yaml --output yaml --type merge \
    --patch "{\"metadata\": {\"name\": \"$1\", \"annotations\": {\"sandbox.trellis/failure\": \"$2\"}}}" |
    kubectl apply --filename -
}

# reached NAME=REASON...: whether each Runtime's Ready condition has that reason. It prints the
# table every few seconds on the way.
next_table=0
reached() {
  local reasons expected
  reasons=$(kubectl get runtimes --output \
    'jsonpath={range .items[*]}{.metadata.name}={.status.conditions[?(@.type=="Ready")].reason}{"\n"}{end}')
  for expected in "$@"; do
    if ! grep -qx "$expected" <<<"$reasons"; then
      if ((SECONDS >= next_table)); then
        show kubectl get runtimes
        next_table=$((SECONDS + 5))
      fi
      return 1
    fi
  done
}

heading "Starting etcd, kube-apiserver, the operator and a simulated Gardener"
patiently "the sandbox" grep -qsx ready "$folder/output"

heading "Applying three good Runtimes, and three with mistakes"
show kubectl apply -f config/samples/minimal.yaml -f config/samples/azure.yaml -f config/samples/gcp.yaml
show kubectl apply -f config/samples/broken

heading "And two good ones that the cloud will let down"
doomed over-quota quota
doomed no-nodes nodes-never-join

patiently "the Runtimes to settle" reached minimal=Ready azure=Ready gcp=Ready \
  no-unit=InvalidSpec typos=MachineTypeUnavailable no-binding=CredentialsMissing \
  over-quota=QuotaExceeded no-nodes=NodeJoinTimeout

heading "Where they ended"
show kubectl get runtimes
show kubectl trellis fleet
show kubectl trellis explain no-unit
show kubectl trellis explain no-nodes
show kubectl trellis explain over-quota

halted() {
  [[ $(kubectl get runtimerollout to-1-30 --output 'jsonpath={.status.phase}') == Halted ]]
}

heading "Upgrading the fleet, with a canary whose account has no quota left"
show kubectl label runtime azure tier=canary
kubectl annotate runtime azure sandbox.trellis/failure=quota >/dev/null
show kubectl trellis rollout plan -f config/samples/rollouts/to-1-30.yaml
show kubectl apply -f config/samples/rollouts/to-1-30.yaml
patiently "the rollout to halt" halted
show kubectl trellis rollout status to-1-30
show kubectl get runtimerollouts

heading "Done. To explore by yourself: make sandbox"
