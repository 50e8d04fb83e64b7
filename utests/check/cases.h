/*
 * Kernels for the checker. Each runs as 4 groups of 64 items, with the arguments that its parameters name:
 *
 *   out, words   256 zeroes               in       read-only, holding 0 to 255
 *   raw          256 that nothing wrote   sink     write-only, 256 zeroes
 *   part         the second half of a buffer of 512
 *   scratch      64 of local memory       n        256
 *   picture      16 x 16, of zeroes       blank    16 x 16, that nothing wrote
 *
 * A line that ends in `// KIND` must be named by a finding of that kind, on either side, and every finding
 * must begin at such a line.
 */
#define I ((int)get_global_id(0))
#define L ((int)get_local_id(0))
#define G ((int)get_group_id(0))
#define LOCAL CLK_LOCAL_MEM_FENCE
#define GLOBAL CLK_GLOBAL_MEM_FENCE
