/* The objects that the application still has when it exits, and where it made them. */
#include "check/check.h"
#include "check/host/host.h"
#include "check/notes.h"
#include "check/report.h"

#include <stdlib.h>

struct birth {
	enum object_type type;
	struct host_place place;
};

static struct lock lock;
static struct notes births;

void leaks_add(struct object *object, enum object_type type)
{
	struct birth *birth = check_wants(FINDING_LEAK) ? malloc(sizeof *birth) : NULL;
	if (!birth)
		return;
	birth->type = type;
	find_host_place(&birth->place);
	lock_acquire(&lock);
	if (!notes_put(&births, object, birth))
		free(birth);
	lock_release(&lock);
}

void leaks_remove(struct object *object)
{
	lock_acquire(&lock);
	free(notes_take(&births, object));
	lock_release(&lock);
}

static void report_if_held(const void *object, void *note)
{
	const struct birth *birth = note;
	if (!((const struct object *)object)->api_refs)
		return;
	char message[MESSAGE_BYTES], what[128];
	snprintf(message, sizeof message, "a%s %s was never released", birth->type == OBJECT_EVENT ? "n" : "",
	         object_noun(birth->type));
	snprintf(what, sizeof what, "made by %s", birth->place.call);
	struct finding finding = new_finding(FINDING_LEAK, message);
	finding.object = birth->place.call;
	finding.sides[0].what = what;
	add_host_frames(finding.sides, &birth->place);
	report_finding(&finding);
}

void leaks_report(void)
{
	lock_acquire(&lock);
	notes_visit(&births, report_if_held);
	lock_release(&lock);
}

void leaks_after_fork(void)
{
	lock = (struct lock){ 0 };
	births = (struct notes){ 0 };
}
