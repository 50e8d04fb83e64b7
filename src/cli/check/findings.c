#include "cli/check/findings.h"

#include "cli/output.h"
#include "util/file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *findings_keep(struct findings *findings, char *text)
{
	return *APPEND(findings->texts, findings->text_count) = text;
}

static void add(struct findings *findings, json_t *places, const struct finding *finding)
{
	char key[24];
	snprintf(key, sizeof key, "%" PRIx64, finding_key(finding));
	const json_t *place = json_object_get(places, key);
	if (place && findings->all) {
		findings->all[json_integer_value(place)].count += finding->count;
		return;
	}
	json_object_set_new(places, key, json_count(findings->count));
	*APPEND(findings->all, findings->count) = *finding;
}

bool findings_read(struct findings *findings, const char *log_path)
{
	struct blob log;
	if (!file_read_path(log_path, &log))
		return fail("cannot read the findings in %s: %s", log_path, strerror(errno));
	findings_keep(findings, log.data);
	json_t *places = json_object();
	struct byte_reader reader = { log.data, log.size, false };
	bool is_whole = true;
	for (struct finding finding; reader.left && (is_whole = finding_read(&reader, &finding));) {
		if (finding.count)
			add(findings, places, &finding);
		else
			findings->has_checked_launch = true;
	}
	json_decref(places);
	return is_whole || fail("some findings were lost in %s; its disk may be full", log_path);
}

void findings_free(struct findings *findings)
{
	for (size_t i = 0; i < findings->text_count; i++)
		free(findings->texts[i]);
	free(findings->texts);
	free(findings->all);
}
