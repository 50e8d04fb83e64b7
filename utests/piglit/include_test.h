/* piglit's include-directories test looks for this in the working folder. Debian's package leaves it out. */
#define BUILD_OPT 1
