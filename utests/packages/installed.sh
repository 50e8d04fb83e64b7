#!/bin/bash
# What each package must do, once it is registered. Runs in the folder that scripts/test-packages fills.
set -euo pipefail
# shellcheck source=utests/packages/expect.sh
. ./expect.sh
CHRONOCL_CACHE_DIR=$(mktemp -d)
export CHRONOCL_CACHE_DIR
trap 'rm -rf "$CHRONOCL_CACHE_DIR"' EXIT

expect 0 '^Number of platforms +1$' clinfo
also 'Platform Name +ChronoCL'
also 'Device Version +OpenCL 3\.1'
expect 0 '^64 of 64' ./run_spirv <lgamma.spv
expect 0 '^slow_lines\.cl:12 .*% +gathered load' \
	chronocl profile --lines -- chronocl run slow_lines.cl in=random:1000000 --repeat 10
expect 0 'out = ' chronocl check -- chronocl run slow_lines.cl in=ones:64
expect 1 'out-of-bounds in kernel develop' chronocl check -- chronocl run slow_lines.cl in=ones:64 out=zeros:32 -g 64
expect 0 '[Cc]aptured' chronocl capture --kernel k -o "$CHRONOCL_CACHE_DIR/launch" -- ./run_spirv <lgamma.spv

documents=$(dirname "$(command -v chronocl)")/../share/doc/chronocl
expect 0 'MIT License' cat "$documents/copyright"
expect 0 'LLVM Exceptions' grep -rih 'LLVM Exceptions' "$documents/licenses"
