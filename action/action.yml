name: ChronoCL
description: Installs an OpenCL driver for the runner's CPU, finds bugs in kernels, and fails if their cost grows.

inputs:
  tarball:
    description: The path or URL of a ChronoCL tarball.
    required: true
  sha256:
    description: The tarball's checksum. If it is given, it must match.
    default: ""
  check:
    description: A shell command to run under `chronocl check`.
    default: ""
  suppressions:
    description: A file of findings that the checker leaves out.
    default: ""
  gate:
    description: A shell command whose exact counters are compared with the baseline.
    default: ""
  baseline:
    description: The file that `chronocl profile --counters exact --baseline` wrote for that command.
    default: cost.json
  fail-above:
    description: By how many percent a figure may grow.
    default: "5"

outputs:
  prefix:
    description: The folder that ChronoCL is installed in.
    value: ${{ steps.chronocl.outputs.prefix }}
  results:
    description: A folder with check.sarif, trace.json and a new baseline.json, as far as they were made.
    value: ${{ steps.chronocl.outputs.results }}

runs:
  using: composite
  steps:
    - id: chronocl
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/run"
      env:
        INPUT_TARBALL: ${{ inputs.tarball }}
        INPUT_SHA256: ${{ inputs.sha256 }}
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_SUPPRESSIONS: ${{ inputs.suppressions }}
        INPUT_GATE: ${{ inputs.gate }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_FAIL_ABOVE: ${{ inputs.fail-above }}
