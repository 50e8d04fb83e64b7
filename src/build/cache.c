/*
 * An entry is one file, named by its key, written under another name and then renamed:
 *
 *   output | log | dependencies | their three sizes | key | checksum of all before it
 *
 * A source that is kept for debuggers needs its own name, so that entry is a folder with one plain file.
 *
 * Processes share the cache without locks. The size of the file "usage" is the number of blocks in use,
 * so each store counts itself with one atomic append, and the directory is read only when that passes
 * the cap.
 */
#include "build/cache.h"

#include "abi/compiler.h"
#include "util/bytes.h"
#include "util/macros.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
	TRAILER_BYTES = 6 * sizeof(uint64_t),
	BLOCK_BYTES = 4096,
	DEFAULT_CAP_MB = 1024,
	KEY_DIGITS = 32,
	NAME_BYTES = 48,
	/* How stale an entry's time of last use may be, and how long a store may take. */
	GRACE_SECONDS = 600,
};

static const char usage_name[] = "usage";

static struct {
	char directory[PATH_MAX - NAME_BYTES]; /* Absolute, or empty if there is no cache. */
	uint64_t cap_blocks;
} cache;

static const char *setting(const char *name)
{
	const char *value = secure_getenv(name);
	return value && *value ? value : NULL;
}

static void configure(void)
{
	const char *cap = setting("CHRONOCL_CACHE_MB");
	char *end = NULL;
	uint64_t megabytes = cap ? strtoull(cap, &end, 10) : 0;
	cache.cap_blocks =
		min_u64(cap && !*end ? megabytes : DEFAULT_CAP_MB, UINT32_MAX) * ((1 << 20) / BLOCK_BYTES);

	const char *base = setting("CHRONOCL_CACHE_DIR"), *below = "";
	if (!base && (base = setting("XDG_CACHE_HOME")))
		below = "/chronocl";
	if (!base && (base = setting("HOME")))
		below = "/.cache/chronocl";
	char working[PATH_MAX] = "";
	if (!base || !cache.cap_blocks || (*base != '/' && !getcwd(working, sizeof working)))
		return;
	/* A directory for each user, so that several may be given the same place. */
	size_t length = snprintf(cache.directory, sizeof cache.directory, "%s%s%s%s/user-%u", working,
	                         *working ? "/" : "", base, below, geteuid());
	if (length >= sizeof cache.directory)
		cache.directory[0] = 0;
}

static bool is_configured(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, configure);
	return cache.directory[0];
}

/* Entries become machine code in this process, so nobody else may be able to write them. */
static bool is_private(const struct stat *status)
{
	return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static bool directory_is_usable(void)
{
	struct stat status;
	return is_configured() && !lstat(cache.directory, &status) && S_ISDIR(status.st_mode) &&
	       is_private(&status);
}

static bool make_directory(void)
{
	if (directory_is_usable())
		return true;
	char path[sizeof cache.directory];
	memcpy(path, cache.directory, sizeof path);
	for (char *slash = path; *path && (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = 0;
		mkdir(path, S_IRWXU);
	}
	mkdir(path, S_IRWXU);
	return directory_is_usable();
}

static void entry_path(struct digest key, const char *suffix, char path[PATH_MAX])
{
	snprintf(path, PATH_MAX, "%s/%016" PRIx64 "%016" PRIx64 "%.12s", cache.directory, key.high, key.low,
	         suffix);
}

bool cache_path(struct digest key, char path[PATH_MAX])
{
	if (!directory_is_usable())
		return false;
	entry_path(key, "", path);
	return true;
}

bool cache_entry_parse(struct digest key, struct span file, struct cache_entry *entry)
{
	if (file.size < TRAILER_BYTES)
		return false;
	struct byte_reader body = { .data = file.data, .left = file.size - TRAILER_BYTES };
	struct byte_reader trailer = { .data = body.data + body.left, .left = TRAILER_BYTES };
	struct span *parts[] = { &entry->output, &entry->log, &entry->dependencies };
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		parts[i]->size = read_u64(&trailer);
		parts[i]->data = read_bytes(&body, parts[i]->size);
	}
	return !body.failed && !body.left && read_u64(&trailer) == key.low &&
	       read_u64(&trailer) == key.high &&
	       read_u64(&trailer) == hash64(file.data, file.size - sizeof(uint64_t));
}

static bool hash_contents(const char *path, uint64_t *hash)
{
	struct blob contents;
	if (!file_read_path(path, &contents))
		return false;
	*hash = hash64(contents.data, contents.size);
	free(contents.data);
	return true;
}

/* record is what `measure` gave, in hexadecimal, then a path. */
static bool file_is_unchanged(const char *record, bool (*measure)(const char *path, uint64_t *value))
{
	char text[17];
	const size_t digits = sizeof text - 1;
	uint64_t value;
	if (strlen(record) <= digits || !measure(record + digits, &value))
		return false;
	snprintf(text, sizeof text, "%016" PRIx64, value);
	return !strncasecmp(record, text, digits);
}

static bool dependency_holds(const char *record)
{
	switch (record[0]) {
	case DEPENDENCY_FILE: return file_is_unchanged(record + 1, hash_contents);
	case DEPENDENCY_STAMP: return file_is_unchanged(record + 1, file_stamp);
	case DEPENDENCY_ABSENT: return access(record + 1, F_OK) != 0;
	default: return false;
	}
}

static bool dependencies_hold(struct span dependencies)
{
	struct byte_reader records = { .data = dependencies.data, .left = dependencies.size };
	while (records.left)
		if (!dependency_holds(read_string(&records)))
			return false;
	return true;
}

bool cache_load(struct digest key, struct cache_entry *entry, struct blob *file)
{
	char path[PATH_MAX];
	int fd = cache_path(key, path) ? open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK) : -1;
	struct stat status;
	*file = (struct blob){ 0 };
	bool found = fd >= 0 && !fstat(fd, &status) && is_private(&status) &&
	             file_read(fd, cache.cap_blocks * BLOCK_BYTES, file) &&
	             cache_entry_parse(key, blob_span(*file), entry) &&
	             dependencies_hold(entry->dependencies);
	if (found && time(NULL) - status.st_mtime > GRACE_SECONDS)
		futimens(fd, NULL);
	file_close(fd);
	if (!found)
		free(file->data);
	return found;
}

/* Relative to the cache. */
static void name_source_in(const char *folder, char name[NAME_BYTES])
{
	snprintf(name, NAME_BYTES, "%.*s/" COMPILER_SOURCE_NAME, KEY_DIGITS, folder);
}

static bool remove_entry(int directory_fd, const char *name)
{
	if (!unlinkat(directory_fd, name, 0) || errno == ENOENT)
		return true;
	char source[NAME_BYTES];
	name_source_in(name, source);
	unlinkat(directory_fd, source, 0);
	return !unlinkat(directory_fd, name, AT_REMOVEDIR);
}

struct resident {
	struct timespec last_used;
	uint64_t blocks;
	char name[KEY_DIGITS + 1];
};

static int by_last_use(const void *left, const void *right)
{
	struct timespec a = ((const struct resident *)left)->last_used;
	struct timespec b = ((const struct resident *)right)->last_used;
	if (a.tv_sec != b.tv_sec)
		return a.tv_sec < b.tv_sec ? -1 : 1;
	return (a.tv_nsec > b.tv_nsec) - (a.tv_nsec < b.tv_nsec);
}

/* Lists the entries, removes what killed processes left half written, and returns the blocks in use. */
static uint64_t take_stock(DIR *directory, int directory_fd, struct byte_writer *residents)
{
	uint64_t blocks = 0;
	for (const struct dirent *file; (file = readdir(directory));) {
		struct stat status;
		if (strspn(file->d_name, "0123456789abcdef") != KEY_DIGITS ||
		    fstatat(directory_fd, file->d_name, &status, AT_SYMLINK_NOFOLLOW))
			continue;
		if (file->d_name[KEY_DIGITS]) {
			if (time(NULL) - status.st_mtime > GRACE_SECONDS)
				unlinkat(directory_fd, file->d_name, 0);
			continue;
		}
		char source[NAME_BYTES];
		name_source_in(file->d_name, source);
		if (S_ISDIR(status.st_mode))
			fstatat(directory_fd, source, &status, AT_SYMLINK_NOFOLLOW);
		struct resident resident = { status.st_mtim, divide_up(status.st_size, BLOCK_BYTES), "" };
		memcpy(resident.name, file->d_name, KEY_DIGITS);
		write_bytes(residents, &resident, sizeof resident);
		blocks += resident.blocks;
	}
	return blocks;
}

static bool count_blocks(int usage, uint64_t blocks)
{
	static const char marks[BLOCK_BYTES];
	for (uint64_t done = 0; done < blocks; done += sizeof marks)
		if (!file_write(usage, (struct span){ marks, min_u64(blocks - done, sizeof marks) }))
			return false;
	return true;
}

/* Goes well under the cap, so that the next stores need not read the directory again. */
static void evict(int usage)
{
	int directory_fd = open(cache.directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *directory = directory_fd >= 0 ? fdopendir(directory_fd) : NULL;
	if (!directory) {
		file_close(directory_fd);
		return;
	}
	struct byte_writer list = { 0 };
	uint64_t blocks = take_stock(directory, directory_fd, &list);
	struct resident *residents = (struct resident *)list.data;
	size_t count = list.size / sizeof *residents;
	if (count)
		qsort(residents, count, sizeof *residents, by_last_use);
	for (size_t i = 0; i < count && blocks > cache.cap_blocks / 4 * 3; i++)
		if (remove_entry(directory_fd, residents[i].name))
			blocks -= residents[i].blocks;
	free(list.data);
	closedir(directory);
	if (!ftruncate(usage, 0))
		count_blocks(usage, blocks);
}

static void account(uint64_t blocks)
{
	char path[PATH_MAX];
	snprintf(path, sizeof path, "%s/%s", cache.directory, usage_name);
	int flags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
	int usage = file_above_standard_streams(open(path, flags, S_IRUSR | S_IWUSR));
	/* A count that is new may have replaced a lost one, and one that cannot grow may mean a full disk. */
	struct stat status;
	if (usage >= 0 && !fstat(usage, &status) &&
	    (!status.st_size || status.st_size + blocks > cache.cap_blocks || !count_blocks(usage, blocks)))
		evict(usage);
	file_close(usage);
}

/* No fsync: what a crash tears, the checksum rejects. */
static bool publish(struct digest key, struct span contents, const char *path)
{
	char draft[PATH_MAX];
	entry_path(key, ".XXXXXX", draft);
	int fd = mkostemp(draft, O_CLOEXEC);
	if (fd < 0)
		return false;
	fd = file_above_standard_streams(fd);
	bool written = fd >= 0 && file_write(fd, contents);
	file_close(fd);
	if (written && !rename(draft, path))
		return true;
	unlink(draft);
	return false;
}

bool cache_store(struct digest key, const struct cache_entry *entry)
{
	if (!make_directory() || !dependencies_hold(entry->dependencies))
		return false;
	const struct span parts[] = { entry->output, entry->log, entry->dependencies };
	struct byte_writer file = { 0 };
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		write_bytes(&file, parts[i].data, parts[i].size);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		write_u64(&file, parts[i].size);
	write_u64(&file, key.low);
	write_u64(&file, key.high);
	write_u64(&file, hash64(file.data, file.size));
	uint64_t blocks = divide_up(file.size, BLOCK_BYTES);
	char path[PATH_MAX];
	entry_path(key, "", path);
	bool stored = !file.failed && blocks <= cache.cap_blocks / 2 &&
	              publish(key, (struct span){ file.data, file.size }, path);
	free(file.data);
	if (stored)
		account(blocks);
	return stored;
}

bool cache_keep_source(struct span text, char path[PATH_MAX])
{
	uint64_t blocks = divide_up(text.size, BLOCK_BYTES);
	if (!make_directory() || blocks > cache.cap_blocks / 2)
		return false;
	struct digest key = { 0 };
	digest_add_text(&key, COMPILER_SOURCE_NAME);
	digest_add(&key, text.data, text.size);
	entry_path(key, "", path);
	mkdir(path, S_IRWXU);
	entry_path(key, "/" COMPILER_SOURCE_NAME, path);
	if (!utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW))
		return true;
	if (!publish(key, text, path))
		return false;
	account(blocks);
	return true;
}
