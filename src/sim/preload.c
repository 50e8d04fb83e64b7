/* The C library functions that are replaced to put a render node in /dev/dri and hide any real one. */
#include "sim/kernel.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define NODE_DIRECTORY "/dev/dri/"

/* The replaced function of this name. It is looked up on demand, since constructors may call it. */
#define NEXT(function) ((__typeof__(&(function)))next_symbol(&next, #function))

enum { MAX_CLIENTS = 32 };

/* descriptor is the node's plus one, and is read without the lock: most calls are not for us. */
static struct node {
	atomic_int descriptor;
	struct client *client;
} nodes[MAX_CLIENTS];
static unsigned open_nodes;

static void *next_symbol(void *_Atomic *cache, const char *name)
{
	if (!*cache)
		*cache = dlsym(RTLD_NEXT, name);
	return *cache;
}

static struct node *find_node(int fd)
{
	for (size_t i = 0; i < MAX_CLIENTS; i++)
		if (nodes[i].descriptor - 1 == fd)
			return &nodes[i];
	return NULL;
}

static int with_errno(int result)
{
	if (result >= 0)
		return result;
	errno = -result;
	return -1;
}

static void lock_kernel(void)
{
	pthread_mutex_lock(&kernel_lock);
}

static void unlock_kernel(void)
{
	pthread_mutex_unlock(&kernel_lock);
}

static void resume_in_child(void)
{
	engine_forget_after_fork();
	unlock_kernel();
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(lock_kernel, unlock_kernel, resume_in_child);
}

static int add_node(int flags)
{
	struct node *node = find_node(-1);

	if (!node)
		return -EMFILE;
	if (!open_nodes && !(machine_power_on() && failing_ioctl_exists()))
		return -ENODEV;
	if (machine.node_denied)
		return -EACCES;
	if (!(node->client = client_open()))
		return -ENOMEM;
	int fd = memfd_create("software-i915", flags & O_CLOEXEC ? MFD_CLOEXEC : 0);
	if (fd < 0) {
		client_close(node->client);
		return -EMFILE;
	}
	node->descriptor = fd + 1;
	open_nodes++;
	return fd;
}

static bool is_ours(const char *path)
{
	return !strncmp(path, NODE_DIRECTORY, strlen(NODE_DIRECTORY));
}

static int open_node(const char *path, int flags)
{
	if (strcmp(path, NODE_DIRECTORY "renderD128") != 0)
		return with_errno(-ENOENT);
	lock_kernel();
	int result = add_node(flags);
	unlock_kernel();
	return with_errno(result);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.
EXPORTED int open(const char *path, int flags, ...)
{
	static void *_Atomic next;
	va_list arguments;

	if (is_ours(path))
		return open_node(path, flags);
	va_start(arguments, flags);
	mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
	va_end(arguments);
	return NEXT(open)(path, flags, mode);
}

EXPORTED int __open_2(const char *path, int flags)
{
	return open(path, flags, 0);
}

EXPORTED int open64(const char *path, int flags, ...) __attribute__((alias("open")));
EXPORTED int __open64_2(const char *path, int flags) __attribute__((alias("__open_2")));

EXPORTED DIR *opendir(const char *path)
{
	static void *_Atomic next;

	if (!is_ours(path))
		return NEXT(opendir)(path);
	errno = ENOENT;
	return NULL;
}

EXPORTED int ioctl(int fd, unsigned long request, ...)
{
	static void *_Atomic next;
	struct node *node = fd >= 0 ? find_node(fd) : NULL;
	va_list arguments;

	va_start(arguments, request);
	void *argument = va_arg(arguments, void *);
	va_end(arguments);
	if (!node)
		return NEXT(ioctl)(fd, request, argument);
	lock_kernel();
	int result = client_ioctl(node->client, request, argument);
	unlock_kernel();
	return with_errno(result);
}

EXPORTED int close(int fd)
{
	static void *_Atomic next;
	struct node *node = fd >= 0 ? find_node(fd) : NULL;

	perf_descriptor_closed(fd);
	if (node) {
		lock_kernel();
		client_close(node->client);
		node->descriptor = 0;
		if (!--open_nodes)
			perf_power_off();
		unlock_kernel();
	}
	return NEXT(close)(fd);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
