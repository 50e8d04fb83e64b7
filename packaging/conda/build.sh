#!/bin/bash
set -euo pipefail

# shellcheck disable=SC2086 # CMAKE_ARGS is a list of options.
cmake -B build -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$PREFIX" \
	-DCMAKE_INSTALL_LIBDIR=lib -DLLVM_DIR="$PREFIX" -DCHRONOCL_SHARED_LLVM=ON -DCHRONOCL_TESTS=OFF \
	-DCHRONOCL_INTEL=OFF -DIGA_LIBRARY=OFF -DCHRONOCL_LICENSES="$RECIPE_DIR/licenses"
cmake --build build --parallel "$CPU_COUNT"
cmake --install build --strip

# A kernel names SLEEF but has no search path, so the driver loads the environment's before any kernel.
patchelf --add-needed libsleef.so.3 "$PREFIX/lib/libchronocl.so"
# There the driver finds it even if the environment is not activated.
ln -s "../../bin/llvm-spirv-$("$PREFIX/bin/llvm-config" --version | cut -d . -f 1)" "$PREFIX/libexec/chronocl/llvm-spirv"
