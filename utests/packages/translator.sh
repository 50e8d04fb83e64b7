#!/bin/bash
# A translator beside the compiler comes before those of the system.
set -euo pipefail
here=$(dirname "$0") run_spirv=$1 driver=$2 libexec=$3
# shellcheck source=utests/packages/expect.sh
. "$here/expect.sh"
real=$(command -v llvm-spirv-19 || command -v llvm-spirv-15) || exit 77
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

export OCL_ICD_VENDORS=$work/${driver#"${libexec%/*/*}"/} CHRONOCL_CACHE_DIR=$work/cache
install -D "$driver" "$OCL_ICD_VENDORS"
mkdir -p "$work/libexec/chronocl"
ln -s "$libexec/chronocl-cc" "$work/libexec/chronocl"
printf '#!/bin/bash\n: >%q\nexec %q "$@"\n' "$work/used" "$real" >"$work/libexec/chronocl/llvm-spirv"
chmod +x "$work/libexec/chronocl/llvm-spirv"

spirv-as -o "$work/lgamma.spv" "$here/lgamma.spvasm"
expect 0 '^64 of 64' "$run_spirv" <"$work/lgamma.spv"
test -e "$work/used"
