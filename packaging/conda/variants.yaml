# The runtime needs glibc 2.33, and 2.34 is conda-forge's next sysroot.
c_stdlib: [sysroot]
c_stdlib_version: ["2.34"]
c_compiler: [gcc]
c_compiler_version: ["14"]
cxx_compiler: [gxx]
cxx_compiler_version: ["14"]
