#!/bin/bash
# Installs a build tree, moves the result, and runs a kernel from there.
set -euo pipefail

build=$1
work=$(mktemp -d "$build/utests/install.XXXXXX")
trap 'rm -rf "$work"' EXIT
export CHRONOCL_CACHE_DIR=$work/cache

run_a_kernel() {
	"$build/utests/programs/test_kernels" the_last_group_may_be_smaller
}

cmake --install "$build" --prefix "$work/first place" >/dev/null
export OCL_ICD_VENDORS="$work/first place/etc/OpenCL/vendors"
library=$(<"$OCL_ICD_VENDORS/chronocl.icd")
[[ $library == "$(realpath "$work")/first place/"* ]]
run_a_kernel

mv "$work/first place" "$work/second"
rm -r "$CHRONOCL_CACHE_DIR"
PKG_CONFIG_PATH=$(dirname "${library/first place/second}")/pkgconfig
export PKG_CONFIG_PATH
test -f "$(pkg-config --variable=includedir chronocl)/CL/cl_chronocl.h"
OCL_ICD_VENDORS=$(pkg-config --variable=driver chronocl)
run_a_kernel
