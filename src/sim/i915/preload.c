/* The C library functions that are replaced to put a render node in /dev/dri and hide any real one. */
#include "sim/i915/kernel.h"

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

enum { MAX_OPEN = 32 };

static struct descriptor {
	atomic_int fd_plus_one; /* Read without the lock: most calls are not for us. */
	struct client *client;  /* NULL for the perf stream. */
} descriptors[MAX_OPEN];
static unsigned open_clients;

static void *next_symbol(void *_Atomic *cache, const char *name)
{
	if (!*cache)
		*cache = dlsym(RTLD_NEXT, name);
	return *cache;
}

static struct descriptor *find_descriptor(int fd)
{
	for (size_t i = 0; fd >= 0 && i < MAX_OPEN; i++)
		if (descriptors[i].fd_plus_one - 1 == fd)
			return &descriptors[i];
	return NULL;
}

/* Returns fd, or closes it if there is no room. */
static int remember(int fd, struct client *client)
{
	for (size_t i = 0; i < MAX_OPEN; i++) {
		if (!descriptors[i].fd_plus_one) {
			descriptors[i].client = client;
			descriptors[i].fd_plus_one = fd + 1;
			return fd;
		}
	}
	close(fd);
	return -EMFILE;
}

int descriptor_open(struct client *client, bool close_on_exec)
{
	int fd = memfd_create("software-i915", close_on_exec ? MFD_CLOEXEC : 0);

	return fd < 0 ? -errno : remember(fd, client);
}

/* A client or a stream ends with the last of its descriptors. */
static void forget(struct descriptor *descriptor)
{
	struct client *client = descriptor->client;

	descriptor->fd_plus_one = 0;
	for (size_t i = 0; i < MAX_OPEN; i++)
		if (descriptors[i].fd_plus_one && descriptors[i].client == client)
			return;
	if (!client) {
		perf_close();
		return;
	}
	client_close(client);
	if (!--open_clients)
		perf_power_off();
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

static int add_client(int flags)
{
	if (!open_clients && !(machine_power_on() && failing_ioctl_exists()))
		return -ENODEV;
	if (machine.node_denied)
		return -EACCES;
	struct client *client = client_open();
	if (!client)
		return -ENOMEM;
	int fd = descriptor_open(client, flags & O_CLOEXEC);
	if (fd < 0)
		client_close(client);
	else
		open_clients++;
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
	int result = add_client(flags);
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
	struct descriptor *descriptor = find_descriptor(fd);
	va_list arguments;

	va_start(arguments, request);
	void *argument = va_arg(arguments, void *);
	va_end(arguments);
	if (!descriptor || !descriptor->client)
		return NEXT(ioctl)(fd, request, argument);
	lock_kernel();
	int result = client_ioctl(descriptor->client, request, argument);
	unlock_kernel();
	return with_errno(result);
}

EXPORTED int fcntl(int fd, int command, ...)
{
	static void *_Atomic next;
	struct descriptor *original = find_descriptor(fd);
	va_list arguments;

	va_start(arguments, command);
	int result = NEXT(fcntl)(fd, command, va_arg(arguments, void *));
	va_end(arguments);
	if (!original || result < 0 || (command != F_DUPFD && command != F_DUPFD_CLOEXEC))
		return result;
	lock_kernel();
	result = remember(result, original->client);
	unlock_kernel();
	return with_errno(result);
}

EXPORTED int fcntl64(int fd, int command, ...) __attribute__((alias("fcntl")));

EXPORTED int close(int fd)
{
	static void *_Atomic next;
	struct descriptor *descriptor = find_descriptor(fd);

	if (descriptor) {
		lock_kernel();
		forget(descriptor);
		unlock_kernel();
	}
	return NEXT(close)(fd);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
