/*
 * pass.c
 *		The passes over a panel, from the caller's side: an order out, and results back.
 */
#include "base/tasks.h"
#include "numeric/dense.h"
#include "tvc/pass_task.h"

#define MOST_TASKS 24
#define ROWS_PER_TASK 50000

/* Large results get fewer tasks, down to a few. */
#define MOST_SLOT_BYTES ((size_t) 32 << 20)
#define FEWEST_LIMITED_TASKS 4

static size_t
chunk_count(const Panel *panel)
{
	return panel->chunks.length / sizeof(Chunk);
}

static size_t
task_count(const Panel *panel, size_t length)
{
	size_t affordable =
		GREATER(MOST_SLOT_BYTES / (length * sizeof(double) + 1), FEWEST_LIMITED_TASKS);
	size_t useful = LESSER(panel->row_count / ROWS_PER_TASK + 1, chunk_count(panel));

	return LESSER(LESSER(affordable, useful), MOST_TASKS);
}

static void
write_candidate(Writer *out, Shards *shards, const Candidate *candidate)
{
	CandidateHeader header = {*candidate->equation, candidate->curves != NULL, candidate->is_split};
	size_t length = curves_length(candidate->equation);

	write_bytes(out, &header, sizeof header);
	if (candidate->curves)
		write_bytes(out, shards_agree(shards, candidate->curves, length), length * sizeof(double));
}

/* Returns NULL if there is nothing to scan here. */
static Team *
run_order(const Panel *panel, Order order, const Candidate *candidates,
		  const Candidate *first_stage, size_t length)
{
	Writer out = writer_create();

	order.width = panel->width;
	order.chunk_count = chunk_count(panel);
	order.is_filed = panel->is_filed;
	order.has_first_stage = first_stage != NULL;
	write_bytes(&out, &order, sizeof order);
	write_bytes(&out, panel->scalings, panel->width * sizeof(Scaling));
	write_bytes(&out, panel->chunks.bytes, panel->chunks.length);
	for (size_t i = 0; i < order.candidate_count; i++)
		write_candidate(&out, panel->shards, &candidates[i]);
	if (first_stage)
		write_candidate(&out, panel->shards, first_stage);
	if (!shards_need_scan(panel->shards) || order.task_count == 0)
		return NULL;
	write_bytes(&out, panel->held.bytes, panel->held.length);

	Team *team =
		team_start(&pass_tasks, writer_text(&out), order.task_count, length * sizeof(double));

	host_free(out.bytes);
	team_run(team, order.task_count);
	return team;
}

static double *
added_results(const Panel *panel, Order order, const Candidate *candidates,
			  const Candidate *first_stage, size_t length)
{
	double *total = NEW_ZEROS(double, length);

	order.task_count = task_count(panel, length);

	Team *team = run_order(panel, order, candidates, first_stage, length);

	for (size_t task = 0; team && task < order.task_count; task++)
		add_scaled(total, 1, team_slot(team, task), length);
	if (team)
		team_stop(team);
	shards_add(panel->shards, total, length);
	shards_merge(panel->shards, order.kind == PASS_SUMS ? "sums" : "scores");
	return total;
}

Sums
pass_sums(const Panel *panel, Candidate candidate, const Candidate *first_stage)
{
	Sums sums =
		sums_at(candidate.equation, added_results(panel, (Order){PASS_SUMS, 1}, &candidate,
												  first_stage, sums_length(candidate.equation)));

	dense_mirror(sums.products);
	return sums;
}

Matrix
pass_scores(const Panel *panel, const Candidate *candidates, size_t count,
			const Candidate *first_stage)
{
	size_t size = 0;

	for (size_t i = 0; i < count; i++)
		size += raw_size(candidates[i].equation);

	Matrix products = matrix_of(
		added_results(panel, (Order){PASS_SCORES, count}, candidates, first_stage, size * size),
		size, size);

	dense_mirror(products);
	return products;
}

static Span
groups_of_task(const Panel *panel, size_t task, size_t tasks)
{
	const Chunk *chunks = (const Chunk *) panel->chunks.bytes;
	Span span = chunks_of_task(chunk_count(panel), task, tasks);

	return (Span){chunks[span.first].first_group, span.end < chunk_count(panel)
													  ? chunks[span.end].first_group
													  : panel->group_count};
}

/* A refit for the holdout is wanted only for its accuracy. */
static void
merge_effects(const Panel *panel, const Equation *equation, double *accuracy, UnitEffects *result)
{
	Dictionary *units = dictionary_create();

	shards_add(panel->shards, accuracy, ACCURACY_LENGTH);
	if (equation->has_unit_effects && equation->until >= panel->timeline.high)
	{
		for (size_t i = 0; i < result->units.count; i++)
			dictionary_code(units, result->units.items[i]);
		shards_add_by_key(panel->shards, units, &result->effects, 1);
	}
	shards_merge(panel->shards, "effects");
	result->units = (TextList){units->entries, units->count};
}

UnitEffects
pass_effects(const Panel *panel, Candidate candidate, bool sums_exponentials)
{
	Order order = {PASS_EFFECTS, 1, task_count(panel, ACCURACY_LENGTH), sums_exponentials};
	UnitEffects result = {NEW_ARRAY(double, panel->group_count), panel_units(panel)};
	double total[ACCURACY_LENGTH] = {0};
	size_t most_groups = 0;

	for (size_t task = 0; task < order.task_count; task++)
	{
		Span groups = groups_of_task(panel, task, order.task_count);

		most_groups = GREATER(most_groups, groups.end - groups.first);
	}

	Team *team = run_order(panel, order, &candidate, NULL, ACCURACY_LENGTH + most_groups);

	for (size_t task = 0; team && task < order.task_count; task++)
	{
		const double *slot = team_slot(team, task);
		Span groups = groups_of_task(panel, task, order.task_count);

		add_scaled(total, 1, slot, ACCURACY_LENGTH);
		memcpy(result.effects + groups.first, slot + ACCURACY_LENGTH,
			   (groups.end - groups.first) * sizeof(double));
	}
	if (team)
		team_stop(team);
	if (panel->shards)
		merge_effects(panel, candidate.equation, total, &result);
	memcpy(&result.accuracy, total, sizeof total);
	result.mean = result.accuracy.effect_sum / result.accuracy.effect_rows;
	return result;
}
