#!/bin/bash
# The tarball, for an ordinary user of a system that has only the ICD loader. Run by scripts/test-packages.
set -euo pipefail
# shellcheck source=utests/packages/expect.sh
. ./expect.sh
prefix="$HOME/it's a folder"
mkdir "$prefix"
tar -xf chronocl-*.tar.gz -C "$prefix" --strip-components 1

expect 0 '^Number of platforms +0$' clinfo
expect 0 '^64 of 64' "$prefix/bin/chronocl" check -- ./run_spirv <lgamma.spv
expect 0 '^k +1 ' "$prefix/bin/chronocl" profile -- ./run_spirv <lgamma.spv

eval "$("$prefix/register" --shell)"
./installed.sh
expect 0 'Kernel launch latency : [0-9.]+ us' clpeak --kernel-latency
expect 0 'float16 +: [0-9.]+' clpeak --global-bandwidth

# It takes nothing from the system but the C library and the loader.
for file in "$prefix"/{bin/*,lib/*.so,libexec/chronocl/*}; do
	if ldd "$file" | grep '=>' | grep -vF "=> $prefix/" | grep -vE '^\s(libc|libm|libgcc_s|libOpenCL)\.so'; then
		echo "FAILED: $file needs more from the system" >&2
		exit 1
	fi
done

# The host's libraries do not stand in for its own, and it loads none under a name that the host may use.
mkdir "$HOME/host"
for name in libsleef.so.3 libstdc++.so.6 libLLVM-15.so.1 libz.so.1; do
	echo 'not a library' >"$HOME/host/$name"
done
expect 0 '^64 of 64' env LD_LIBRARY_PATH="$HOME/host" CHRONOCL_CACHE_DIR="$HOME/host" LD_DEBUG=files \
	./run_spirv <lgamma.spv
expect 0 '^libchronocl-sleef.so.3 libchronocl.so$' \
	xargs < <(grep -F "calling init: $prefix" <<<"$output" | sed 's|.*/||')
