#include "trace/board.h"

#include "util/file.h"
#include "util/macros.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct board *tool_board;
static board_family family;

static _Thread_local struct {
	struct board_seat *seat;
	pid_t id;
} thread;

uint64_t pid_namespace(void)
{
	struct stat status;
	return stat("/proc/self/ns/pid", &status) ? 0 : status.st_ino;
}

static void forget_seat(void)
{
	thread.seat = NULL;
}

/* The variable may outlive its tool, and then name a descriptor of some other process. */
static bool is_board(int fd, struct stat *status)
{
	char release[sizeof CHRONOCL_VERSION];
	return !fstat(fd, status) && (size_t)status->st_size >= sizeof(struct board) &&
	       pread(fd, release, sizeof release, 0) == sizeof release &&
	       !memcmp(release, CHRONOCL_VERSION, sizeof release);
}

void board_attach(void)
{
	const char *path = secure_getenv(BOARD_VARIABLE);
	struct stat status;
	bool is_file = path && !stat(path, &status) && S_ISREG(status.st_mode);
	int fd = is_file ? open(path, O_RDWR | O_CLOEXEC) : -1;
	struct board *board = fd >= 0 && is_board(fd, &status)
	                              ? mmap(NULL, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
	                              : MAP_FAILED;
	file_close(fd);
	if (board == MAP_FAILED)
		return;
	if (board->bytes != (uint64_t)status.st_size || board->pid_namespace != pid_namespace() ||
	    pthread_atfork(NULL, NULL, forget_seat)) {
		munmap(board, status.st_size);
		return;
	}
	madvise(board, status.st_size, MADV_DONTDUMP);
	family = ++board->families;
	tool_board = board;
}

/*
 * Seats are never given back. They are dealt round and round, and a thread that loses its own takes another.
 */
static void take_seat(void)
{
	unsigned tries = 0;
	do
		thread.seat = &tool_board->seats[tool_board->seats_dealt++ % BOARD_SEATS];
	while (thread.seat->turns % 2 && ++tries < BOARD_SEATS);
	thread.seat->pid = getpid();
	thread.seat->family = family;
	thread.seat->tid = thread.id = gettid();
}

struct board_seat *board_enter(const char *kernel)
{
	if (!thread.seat || atomic_load_explicit(&thread.seat->tid, memory_order_relaxed) != thread.id)
		take_seat();
	struct board_seat *seat = thread.seat;
	memccpy(seat->kernel, kernel, 0, sizeof seat->kernel - 1);
	atomic_store_explicit(&seat->turns, atomic_load_explicit(&seat->turns, memory_order_relaxed) | 1,
	                      memory_order_release);
	return seat;
}

void board_leave(struct board_seat *seat)
{
	atomic_store_explicit(&seat->turns,
	                      (atomic_load_explicit(&seat->turns, memory_order_relaxed) | 1) + 1,
	                      memory_order_release);
}

uint64_t *board_post_code(const char *kernel, uintptr_t address, uint64_t code_bytes, uint32_t sum_count,
                          struct span json)
{
	size_t name_bytes = strlen(kernel) + 1;
	uint64_t bytes =
		align_up(sizeof(struct board_code) + sizeof(uint64_t) * sum_count + name_bytes + json.size,
	                 _Alignof(struct board_code));
	uint64_t offset = atomic_fetch_add(&tool_board->used_bytes, bytes);
	if (offset + bytes > tool_board->bytes) {
		tool_board->codes_refused++;
		return NULL;
	}
	struct board_code *code = (struct board_code *)((char *)tool_board + offset);
	*code = (struct board_code){ 0,          getpid(),  family,     address,
		                     code_bytes, sum_count, name_bytes, json.size };
	memcpy(mempcpy(code->sums + sum_count, kernel, name_bytes), json.data, json.size);
	uint64_t newest = tool_board->newest_code;
	do
		code->previous = newest;
	while (!atomic_compare_exchange_weak(&tool_board->newest_code, &newest, offset));
	return code->sums;
}
