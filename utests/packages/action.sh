#!/bin/bash
# Runs the action's script as a runner would, on a tarball of links into the build tree.
# shellcheck disable=SC2016 # Inputs that must not be expanded.
set -euo pipefail
here=$(realpath "$(dirname "$0")") tool=$1 driver=$2
# shellcheck source=utests/packages/expect.sh
. "$here/expect.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset OCL_ICD_VENDORS

mkdir -p chronocl/{bin,lib} "runner temp"
ln -s "$tool" chronocl/bin
ln -s "$driver" chronocl/lib
tar -czf good.tar.gz chronocl
sum=$(sha256sum <good.tar.gz | cut -d ' ' -f 1)

action() {
	rm -f github_*
	env RUNNER_TEMP="$work/runner temp" GITHUB_ENV=github_env GITHUB_PATH=github_path GITHUB_OUTPUT=github_output \
		GITHUB_STEP_SUMMARY=github_summary INPUT_TARBALL=good.tar.gz INPUT_{SHA256,CHECK,SUPPRESSIONS,GATE}= \
		INPUT_BASELINE=cost.json INPUT_FAIL_ABOVE=5 "$@" bash "$here/../../action/run"
}

later_step() {
	mapfile -t variables <github_env
	env "${variables[@]}" PATH="$(<github_path):$PATH" bash -c "$1"
}

results() {
	sed -n 's/^results=//p' github_output
}

write_kernel() {
	printf 'kernel void k(global float *x)\n{\n\tsize_t i = get_global_id(0);\n\t%s\n}\n' "$1" >k.cl
}

expect 0 '^chronocl [0-9]' action INPUT_SHA256="${sum^^}"
expect 0 'Platform #0: ChronoCL' later_step 'clinfo --list'
expect 0 'runner temp/.*/bin/chronocl' later_step 'command -v chronocl'
expect 0 '^chronocl [0-9]' action INPUT_TARBALL="file://$work/good.tar.gz" INPUT_SHA256="$sum"

expect 1 "^::error.*checksum is $sum" action INPUT_SHA256=0123
test ! -e github_env
expect 1 '^::error.*cannot get' action INPUT_TARBALL="file://$work/missing"
echo text >text
expect 1 '^::error.*cannot unpack' action INPUT_TARBALL=text
tar -czf other.tar.gz chronocl/lib
expect 1 '^::error.*not a ChronoCL tarball' action INPUT_TARBALL=other.tar.gz

odd='-a "b" $(touch expanded); `touch expanded`'
cp -- good.tar.gz "$odd"
expect 0 '^chronocl [0-9]' action INPUT_TARBALL="$odd"
expect 1 "^::error.*and not '1 ::warning::2%25'$" action INPUT_SHA256=$'1\n::warning::2%'

run='chronocl run k.cl x=range:256'
write_kernel 'x[i] *= 3;'
expect 1 '^::error.*there is no baseline' action INPUT_GATE="$run"
cp "$(results)/baseline.json" cost.json
cp -- cost.json "$odd.json"
expect 0 . action INPUT_CHECK="$run" INPUT_GATE="$run" INPUT_BASELINE="$odd.json"
test ! -e expanded
expect 1 '^::error.*checker' action INPUT_CHECK="false; $run"
expect 1 "^::error.*gate's command failed" action INPUT_GATE="$run; false"

write_kernel 'x[0] = sin(x[i]);'
expect 1 'race in kernel k' action INPUT_CHECK="$run" INPUT_GATE="$run"
also '^::error.*grew too much'
expect 0 'nothing orders' cat "$(results)/check.sarif"
expect 0 'weighted-ops' cat github_summary
echo 'race: k' >"known bugs"
expect 0 . action INPUT_CHECK="$run" INPUT_SUPPRESSIONS="known bugs" INPUT_GATE="$run" INPUT_FAIL_ABOVE=100000
