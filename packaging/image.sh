#!/usr/bin/env bash
# Packs the operator, the C libraries that it links and Mozilla's certificate authorities into an
# OCI image. The same files give the same bytes. REPOSITORY_URL, if set, becomes its source label.
set -euo pipefail
source packaging/common.sh

[[ $os == linux ]] || fail "the image takes this machine's C libraries, so build it on Linux"
operator=$(built trellis-operator)
root="$work/root"
install -D "$operator" "$root/trellis-operator"
install -m 644 LICENSE "$root"

# An older glibc loads further libraries to look a name up, which ldd does not show.
glibc=$(getconf GNU_LIBC_VERSION)
printf '%s\n' 'glibc 2.34' "$glibc" | sort --version-sort --check=quiet ||
  fail "the image needs glibc 2.34 or later, and this machine has $glibc"
for library in $(ldd "$operator" | grep -o '/[^ ]*'); do
  install -D "$library" "$root$library"
done

# Not the machine's own bundle, which also has whatever authorities its administrator added.
authorities=(/usr/share/ca-certificates/mozilla/*.crt)
[[ -f "${authorities[0]}" ]] || fail "the image needs Debian's or Ubuntu's package ca-certificates"
mkdir -p "$root/etc/ssl/certs"
printf '%s\0' "${authorities[@]}" | LC_ALL=C sort -z | xargs -0 awk 1 >"$root/etc/ssl/certs/ca-certificates.crt"
echo 'hosts: files dns' >"$root/etc/nsswitch.conf"

# Their licences, and their versions where vulnerability scanners look for them.
install -m 644 /etc/os-release "$root/etc"
mkdir -p "$root/var/lib/dpkg/status.d"
for package in ca-certificates libc6 libgcc-s1; do
  install -D -m 644 "/usr/share/doc/$package/copyright" "$root/usr/share/doc/$package/copyright"
  native=$(dpkg-query --show --showformat '${binary:Package}\n' "$package" | grep -E "^[^:]*(:$architecture)?$")
  dpkg-query --status "$native" >"$root/var/lib/dpkg/status.d/$package"
done

epoch=${SOURCE_DATE_EPOCH:-0}
created=$(date --utc --date "@$epoch" +%FT%TZ)
pack() {
  tar --create --format=gnu --sort=name --mtime="@$epoch" --owner=0 --group=0 --numeric-owner \
    --mode=u=rwX,go=rX "$@"
}

layout="$work/layout"
image=(--image "$layout:$version")
labels=(title=Trellis "version=$version" licenses=Apache-2.0 ${REPOSITORY_URL:+"source=$REPOSITORY_URL"})
pack --file "$work/layer.tar" --directory "$root" .
umoci init --layout "$layout"
umoci new "${image[@]}"
umoci raw add-layer "${image[@]}" --history.created "$created" --history.created_by 'make image' "$work/layer.tar"
# The user is a number, so that the kubelet can verify runAsNonRoot.
umoci config "${image[@]}" --no-history --created "$created" --os linux --architecture "$architecture" \
  --config.user 65532:65532 --config.entrypoint /trellis-operator \
  --config.exposedports 8080/tcp --config.exposedports 8081/tcp \
  "${labels[@]/#/--config.label=org.opencontainers.image.}"
umoci gc --layout "$layout"

archive="$output/trellis-$version.oci.tar"
pack --file "$archive" --directory "$layout" oci-layout index.json blobs
echo "$archive"
