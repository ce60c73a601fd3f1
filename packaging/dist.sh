#!/usr/bin/env bash
# Packs an archive of the binaries, the chart and a krew manifest. For a release, two variables say
# where it will be: REPOSITORY_URL, a GitHub repository, and IMAGE, the image without its tag.
set -euo pipefail
source packaging/common.sh

name="trellis-$version-$target"
root="$work/$name"
mkdir -p "$root/bin" "$root/scripts"
for program in trellis-operator kubectl-trellis trellis-sandbox; do
  path=$(built "$program")
  cp "$path" "$root/bin"
done
cp crates/cli/kubectl_complete-trellis "$root/bin"
cp scripts/tools.sh "$root/scripts"
cp -R LICENSE packaging/README.md charts config docs "$root"
if [[ -n "${IMAGE:-}" ]]; then
  sed "s|^  repository: \"\"\$|  repository: \"$IMAGE\"|" charts/trellis/values.yaml >"$root/charts/trellis/values.yaml"
fi

archive="$output/$name.tar.gz"
tar -C "$work" -cf - "$name" | gzip "-${GZIP_LEVEL:-9}" >"$archive"
helm package "$root/charts/trellis" --destination "$output" >/dev/null

sum=$(sha256sum "$archive" 2>/dev/null || shasum -a 256 "$archive")
cat >"$output/trellis.yaml" <<MANIFEST
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: trellis
spec:
  version: v$version
  homepage: "${REPOSITORY_URL:-}"
  shortDescription: Explain why a cluster fails to provision
  description: |
    Says what is wrong with a Runtime, a Gardener Shoot or a Cluster API cluster,
    whose problem it is, whether anything still retries, and what to do.
  platforms:
    - selector:
        matchLabels: {os: $os, arch: $architecture}
      uri: "${REPOSITORY_URL:+$REPOSITORY_URL/releases/download/v$version/}$name.tar.gz"
      sha256: "${sum%% *}"
      bin: kubectl-trellis
      files:
        - {from: $name/bin/kubectl-trellis, to: .}
        - {from: $name/LICENSE, to: .}
MANIFEST
printf '%s\n' "$archive" "$output/trellis-$version.tgz" "$output/trellis.yaml"
