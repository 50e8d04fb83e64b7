chronocl_test(vectoriser SOURCES vectoriser.c random_kernel.c)
