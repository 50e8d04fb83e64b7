context:
  version: "0.1.0"
  llvm: "19"

package:
  name: chronocl
  version: ${{ version }}

source:
  path: ../..

build:
  number: 0
  skip: not linux

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake
    - ninja
    - patchelf
    - pkg-config
  host:
    - clangdev ${{ llvm }}.*
    - libclang-cpp ${{ llvm }}.*
    - lld ${{ llvm }}.*
    - llvmdev ${{ llvm }}.*
    - llvm ${{ llvm }}.*
    - llvm-spirv-${{ llvm }}
    - jansson
    - libhwloc  # Loaded at first use.
    - libiconv
    - ocl-icd
    - opencl-headers
    - sleef
    - spirv-headers
    - xxhash
    - yajl
    - zlib
    - zstd
  run:
    - llvm-spirv-${{ llvm }}
  ignore_run_exports:
    from_package:
      - xxhash  # Only its header is used.

tests:
  - package_contents:
      files:
        - bin/chronocl
        - include/CL/cl_chronocl.h
        - lib/libchronocl-layer.so
        - share/doc/chronocl/licenses/LLVM.txt
  - requirements:
      run:
        - clinfo
    script:
      - chronocl --version | grep -Fx "chronocl ${{ version }}"
      - clinfo --list | grep ChronoCL
      - clinfo --raw | grep "CL_DEVICE_IL_VERSION .*SPIR-V"
      - chronocl selftest

about:
  summary: OpenCL runtime for CPUs with a built-in profiler and checker
  description: |
    ChronoCL is an OpenCL driver that runs kernels on all cores in SIMD lanes. Its tool, chronocl, shows
    which lines of a kernel are slow, finds bugs in kernels, and fails a CI job when their cost grows.
  license: MIT AND Apache-2.0 WITH LLVM-exception AND BSD-2-Clause
  license_file:
    - LICENSE
    - licenses/
