/*
 * transform.c
 *		Rewrites the paths of a summary.
 *
 * How common a channel is depends on the renaming before it, so there are up to
 * two passes: rename and drop, then pool, collapse and trim.
 */
#include "journey/transform.h"

#include <float.h>

#include "base/sort.h"
#include "journey/path_set.h"

static const char *const collapse_names[] = {"none", "runs", "first_visits", NULL};

const OptionSpec transform_options[] = {
	OPTION(Transform, rename, OPTION_TEXT_PAIRS),
	OPTION(Transform, group, OPTION_TEXT_PAIRS),
	OPTION(Transform, drop, OPTION_TEXT_LIST),
	OPTION(Transform, keep_if_emptied, OPTION_BOOLEAN),
	OPTION(Transform, pool_below, OPTION_NUMBER, 0, DBL_MAX),
	OPTION(Transform, pool_after, OPTION_INTEGER, 1, MOST_CHANNELS),
	OPTION(Transform, collapse, OPTION_CHOICE, .choices = collapse_names),
	OPTION(Transform, keep_last, OPTION_INTEGER, 1, INT32_MAX),
	{NULL},
};

/* One pass over the paths. */
typedef struct Rewrite
{
	const Transform *steps; /* only drop, keep_if_emptied, collapse and keep_last are read */
	PathSet set;
	uint32_t *codes;     /* by old channel */
	bool *is_dropped;    /* by new code */
	size_t *last_met_in; /* by new code: the number of a path, from 1 */
	size_t path_number;
} Rewrite;

/* A mapping often lists more channels than one summary has, so a stranger is no error. */
static uint32_t
find_or_warn(const NameFinder *finder, Text name, const char *option)
{
	uint32_t index = name_find(finder, name);

	if (index == NO_CODE)
		WARN(formatted("option \"%s\" names %s, which is not a channel of these paths", option,
					   quoted(name)),
			 .hint = name_hint(finder, name));
	return index;
}

static void
set_new_names(Text *names, const NameFinder *finder, const Text *old, const Text *new, size_t count,
			  const char *option)
{
	for (size_t i = 0; i < count; i++)
	{
		uint32_t index = find_or_warn(finder, old[i], option);
		Text name = text_trim(new[i]);

		if (name.length == 0)
			FAIL(PROBLEM_BAD_ARGUMENT,
				 formatted("option \"%s\" gives %s a blank name", option, quoted(old[i])),
				 .hint = "To remove a channel, use the option \"drop\".");
		if (index == NO_CODE)
			continue;
		if (names[index].bytes && !text_equal(names[index], name))
			FAIL(PROBLEM_BAD_ARGUMENT,
				 formatted("option \"%s\" gives %s a second name", option, quoted(old[i])),
				 formatted("It would become both %s and %s.", quoted(names[index]), quoted(name)),
				 "List each channel once.");
		names[index] = name;
	}
}

static void
warn_about_new_names(const Text *names, size_t count)
{
	const Dictionary *distinct = dictionary_of((TextList){names, count});

	warn_about_letter_case((TextList){distinct->entries, distinct->count});
}

static const Text *
renamed_channels(const Paths *paths, const Transform *transform)
{
	const NameFinder *finder = name_finder_create(paths->channels);
	const TextPairs *rename = &transform->rename;
	const TextPairs *group = &transform->group;
	Text *names = NEW_ZEROS(Text, paths->channels.count);

	set_new_names(names, finder, rename->keys, rename->values, rename->count, "rename");
	set_new_names(names, finder, group->values, group->keys, group->count, "group");
	for (size_t i = 0; i < paths->channels.count; i++)
		if (!names[i].bytes)
			names[i] = paths->channels.items[i];
	if (rename->count + group->count > 0)
		warn_about_new_names(names, paths->channels.count);
	return names;
}

static inline bool
reaches_more(const uint32_t *a, const uint32_t *b, const Tally *reach)
{
	return tally_journeys(reach[*a]) > tally_journeys(reach[*b]);
}

DEFINE_SORT(sort_by_reach, uint32_t, reaches_more)

static const Text *
pooled_channels(const Paths *paths, const Transform *transform)
{
	size_t count = paths->channels.count;
	const Tally *reach = paths_reach(paths);
	uint32_t *order = NEW_ARRAY(uint32_t, count);
	Text *names = NEW_ARRAY(Text, count);
	int64_t kept = 0;

	for (uint32_t i = 0; i < count; i++)
		order[i] = i;
	sort_by_reach(order, count, reach);
	for (size_t i = 0; i < count; i++)
	{
		Text name = paths->channels.items[order[i]];
		bool is_rare = tally_journeys(reach[order[i]]) < transform->pool_below ||
					   (transform->pool_after > 0 && kept == transform->pool_after);

		names[order[i]] = is_rare ? POOLED : name;
		kept += !text_equal(names[order[i]], POOLED);
	}
	return names;
}

static void
mark_dropped(Rewrite *job)
{
	const Dictionary *names = job->set.channels->names;
	const NameFinder *finder = name_finder_create((TextList){names->entries + 1, names->count - 1});

	for (size_t i = 0; i < job->steps->drop.count; i++)
	{
		uint32_t index = find_or_warn(finder, job->steps->drop.items[i], "drop");

		if (index != NO_CODE)
			job->is_dropped[index + 1] = true;
	}
}

static size_t
rewrite_steps(Rewrite *job, const PathCursor *path, bool drops, uint32_t *steps)
{
	Collapse collapse = job->steps->collapse;
	size_t length = 0;

	job->path_number++;
	for (size_t i = 0; i < path->length; i++)
	{
		uint32_t code = job->codes[path->steps[i]];

		if ((drops && job->is_dropped[code]) ||
			(collapse == COLLAPSE_RUNS && length > 0 && steps[length - 1] == code) ||
			(collapse == COLLAPSE_FIRST_VISITS && job->last_met_in[code] == job->path_number))
			continue;
		job->last_met_in[code] = job->path_number;
		steps[length++] = code;
	}
	return length;
}

static Text
rewrite(const Paths *paths, const Text *names, const Transform *transform)
{
	size_t count = paths->channels.count;
	Rewrite job = {.steps = transform,
				   .codes = NEW_ARRAY(uint32_t, count),
				   .is_dropped = NEW_ZEROS(bool, count + 1),
				   .last_met_in = NEW_ZEROS(size_t, count + 1)};
	PathFacts *facts = &job.set.facts;
	uint32_t *steps = NEW_ARRAY(uint32_t, paths->longest);

	path_set_start(&job.set, channels_create(dictionary_create(), (NameOrder){0}));
	*facts = paths->facts;
	for (size_t i = 0; i < count; i++)
	{
		job.codes[i] = channels_code(job.set.channels, names[i]);
		if (paths->decay)
			path_set_add_decay(&job.set, job.codes[i], paths->decay[i]);
	}
	if (transform->drop.count > 0)
		mark_dropped(&job);

	path_set_add(&job.set, NULL, 0, paths->empty);
	for (PathCursor path = paths_cursor(paths); path_next(&path);)
	{
		size_t length = rewrite_steps(&job, &path, true, steps);

		if (length == 0 && transform->keep_if_emptied)
			length = rewrite_steps(&job, &path, false, steps);

		size_t kept = transform->keep_last ? LESSER(length, (size_t) transform->keep_last) : length;

		path_set_add(&job.set, steps + length - kept, kept, path.tally);
		if (kept < path.length && path.tally.conversions > 0)
			facts->flags |= PATHS_TOUCHES_REMOVED;
	}

	int64_t *keep_last = &facts->settings[SETTING_KEEP_LAST];

	if (transform->keep_last && (*keep_last == 0 || transform->keep_last < *keep_last))
		*keep_last = transform->keep_last;
	facts->settings[SETTING_COLLAPSE] =
		GREATER(facts->settings[SETTING_COLLAPSE], (int64_t) transform->collapse);
	return path_set_finish(&job.set);
}

Text
paths_transform(const Paths *paths, const Transform *transform)
{
	const Text *names = renamed_channels(paths, transform);

	if (transform->pool_below == 0 && transform->pool_after == 0)
		return rewrite(paths, names, transform);

	Transform before = {.drop = transform->drop, .keep_if_emptied = transform->keep_if_emptied};
	Transform after = {.collapse = transform->collapse, .keep_last = transform->keep_last};
	bool only_pools = transform->rename.count + transform->group.count + transform->drop.count == 0;
	const Paths *renamed = only_pools ? paths : paths_open(rewrite(paths, names, &before));

	return rewrite(renamed, pooled_channels(renamed, transform), &after);
}
