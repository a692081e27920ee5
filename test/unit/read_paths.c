/*
 * read_paths.c
 *		Gives a summary of paths to every reader.
 */
#include "attribution/describe.h"
#include "attribution/markov.h"
#include "attribution/touch_credit.h"
#include "journey/path_set.h"
#include "journey/transform.h"
#include "plot/picture.h"
#include "readers.h"
#include "sample_paths.h"

static void
describe(void *paths)
{
	insist_on_table(path_table(paths));
	insist_on_table(paths_metrics(paths));
	insist_on_text(paths_summary(paths));
}

static void
solve_chains(void *paths)
{
	TextList channels = ((const Paths *) paths)->channels;

	insist_on_table(transition_table(chain_build(paths, 2)));
	insist_on_table(markov_table(paths, &(MarkovOptions){3, 0, 0.9, 1}));
	insist_on_table(what_if_table(paths, (TextList){channels.items, channels.count / 2}, 2));
}

static void
resample(void *paths)
{
	insist_on_table(markov_table(paths, &(MarkovOptions){1, 3, 0.9, 1}));
}

static void
cross_validate(void *paths)
{
	insist_on_table(orders_table(paths, NULL, 2, 1));
}

static void
hold_out(void *paths)
{
	const Paths *others = paths_open(sample_paths(1, 2, 3, 2));

	insist_on_table(orders_table(paths, paths, 2, 1));
	insist_on_table(orders_table(others, paths, 2, 1));
}

static void
credit(void *paths)
{
	insist_on_table(credit_table(paths, CREDIT_ALL, &default_credit_options));
	channel_parts_create(paths, CREDIT_MARKOV, &default_credit_options);
	channel_parts_create(paths, CREDIT_SHAPLEY, &default_credit_options);
}

static void
transform(void *paths)
{
	TextList channels = ((const Paths *) paths)->channels;
	Transform transforms[] = {
		{.pool_after = 2, .collapse = COLLAPSE_RUNS},
		{.drop = {channels.items, channels.count / 2}, .pool_below = 2, .keep_last = 2},
		{.rename = {channels.items, &UNATTRIBUTED, channels.count > 0},
		 .collapse = COLLAPSE_FIRST_VISITS}};

	for (size_t i = 0; i < COUNT_OF(transforms); i++)
		insist(is_accepted(paths_transform(paths, &transforms[i]), &paths_type),
			   "a transformed summary is refused");
}

static void
merge(void *paths)
{
	PathSet set;

	path_set_start(&set, channels_create(dictionary_create(), (NameOrder){0}));
	path_set_merge(&set, paths);
	path_set_merge(&set, paths);
	insist(is_accepted(path_set_finish(&set), &paths_type), "a merged summary is refused");
}

static void
draw(void *paths)
{
	Subject subject = {paths, .options = default_plot_options};

	subject.options.resamples = 2;
	for (const Picture **picture = subject_pictures(&subject); *picture; picture++)
		insist_on_text(plot_subject(&subject, text_of((*picture)->name)));
	insist_on_text(report_subject(&subject));
}

void
read_paths_every_way(Text value)
{
	static void (*const readers[])(void *) = {
		describe, solve_chains, resample, cross_validate, hold_out, credit, transform, merge, draw};

	insist(is_accepted(value, &paths_type), "a summary of our own is refused");
	for (size_t i = 0; i < COUNT_OF(readers); i++)
		attempt(readers[i], paths_open(value));
}
