/*
 * path_merge.c
 *		Merges lists of paths that are already in order, without sorting them again.
 *
 * Each list knows how many steps its next path shares with the last one written.
 * The path that shares the most comes first, so no step is compared twice.
 */
#include "journey/path_merge.h"

typedef struct Source
{
	PathCursor path;
	const uint32_t *channels;
	size_t shared;
} Source;

/* A path that has ended comes before any that goes on. */
static inline int64_t
step_at(const Source *source, size_t i)
{
	return i < source->path.length ? (int64_t) source->channels[source->path.steps[i]] : -1;
}

/* `a` and `b` share the same steps with the last path written. */
static inline size_t
first_difference(const Source *a, const Source *b)
{
	size_t i = a->shared;

	while (i < a->path.length && step_at(a, i) == step_at(b, i))
		i++;
	return i;
}

static inline bool
comes_first(const Source *a, const Source *b)
{
	if (a->shared != b->shared)
		return a->shared > b->shared;

	size_t i = first_difference(a, b);

	return step_at(a, i) < step_at(b, i);
}

static inline bool
advance(Source *source)
{
	bool has_more = path_next(&source->path);

	source->shared = source->path.shared;
	return has_more;
}

void
merge_sorted_paths(const SortedPaths *lists, size_t count, PathWriter *out)
{
	Source *sources = NEW_ARRAY(Source, count);
	Source *end = sources;
	size_t longest = 0;

	for (const SortedPaths *list = lists; list < lists + count; list++)
	{
		*end = (Source){paths_cursor(list->paths), list->channels};
		end += advance(end);
		longest = GREATER(longest, list->paths->longest);
	}

	uint32_t *steps = NEW_ARRAY(uint32_t, longest);

	while (end > sources)
	{
		const Source *least = sources;

		for (const Source *source = sources + 1; source < end; source++)
			least = comes_first(source, least) ? source : least;

		size_t shared = least->shared;
		size_t length = least->path.length;
		Tally tally = {0};

		for (size_t i = shared; i < length; i++)
			steps[i] = least->channels[least->path.steps[i]];
		for (Source *source = end; source-- > sources;)
		{
			if (source->shared != shared)
				continue;
			if (source == least)
				source->shared = length;
			while (source->shared < length &&
				   step_at(source, source->shared) == steps[source->shared])
				source->shared++;
			if (source->shared < source->path.length)
				continue;
			tally_add(&tally, source->path.tally);
			if (!advance(source))
				*source = *--end;
		}
		path_write(out, steps, length, shared, tally);
	}
}
