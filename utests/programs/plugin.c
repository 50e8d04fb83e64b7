/* Calls back into the program that loads it, which holds the dynamic loader's lock just then. */
void plugin_is_loading(void);

__attribute__((constructor)) static void start(void)
{
	plugin_is_loading();
}
