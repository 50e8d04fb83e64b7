#!/bin/bash
# Follows docs/ci.md, and then gives its project to the action. Run by scripts/test-packages, as root.
set -euo pipefail
# shellcheck source=utests/packages/expect.sh
. ./expect.sh
guide=$PWD/ci.md

blocks() {
	sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$guide"
}

input() {
	blocks yaml | sed -n "s/^ *$1: //p"
}

action() {
	env RUNNER_TEMP=/tmp GITHUB_{ENV,PATH,OUTPUT,STEP_SUMMARY}=/dev/null INPUT_{SHA256,SUPPRESSIONS}= \
		INPUT_TARBALL="$(input tarball)" INPUT_CHECK="$(input check)" INPUT_GATE="$(input gate)" \
		INPUT_BASELINE="$(input baseline)" INPUT_FAIL_ABOVE="$(input fail-above)" bash .github/actions/chronocl/run
}

mkdir -p project/{ci,.github/workflows}
cp chronocl-*.tar.gz project/ci/chronocl.tar.gz
cd project
blocks python >test_saxpy.py
blocks yaml >.github/workflows/kernels.yml
expect 0 '1 passed' bash -ec "$(blocks sh)"
expect 0 '1 passed' action

sed -i 's/a \* x\[i\]/a * pow(x[i], (float)(a > 0))/' test_saxpy.py
expect 1 '^::error.*grew too much' action
also 'pow\(x'
sed -i 's/x\[i\]/x[i + 1]/' test_saxpy.py
expect 1 "out-of-bounds in kernel saxpy" action
