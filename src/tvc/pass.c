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
order_shards(const Panel *panel, const Order *order)
{
	Writer out = writer_create();

	order_write(&out, order);
	shards_give_order(panel->shards, writer_text(&out));
}

/* Returns NULL if the panel has no rows here, as on a coordinator. */
static Team *
run_order(const Panel *panel, const Order *order, size_t tasks, size_t length)
{
	Division division = {tasks, panel->width, chunk_count(panel), panel->held.length,
						 panel->is_filed};

	if (panel->shards)
		order_shards(panel, order);
	if (tasks == 0)
		return NULL;

	Writer out = writer_create();

	write_bytes(&out, &division, sizeof division);
	write_bytes(&out, panel->scalings, panel->width * sizeof(Scaling));
	write_bytes(&out, panel->chunks.bytes, panel->chunks.length);
	write_bytes(&out, panel->held.bytes, panel->held.length);
	order_write(&out, order);

	Team *team = team_start(&pass_tasks, writer_text(&out), tasks, length * sizeof(double));

	host_free(out.bytes);
	team_run(team, tasks);
	return team;
}

/* Only the lower triangles are filled, and a zero takes one byte from a shard. */
static double *
added_results(const Panel *panel, const Order *order)
{
	size_t size = order_score_size(order);
	size_t length =
		order->kind == PASS_SUMS ? sums_length(order->candidates->equation) : size * size;
	size_t tasks = task_count(panel, length);
	double *total = NEW_ZEROS(double, length);
	Team *team = run_order(panel, order, tasks, length);

	for (size_t task = 0; task < tasks; task++)
		add_scaled(total, 1, team_slot(team, task), length);
	if (team)
		team_stop(team);
	shards_add(panel->shards, total, length);
	shards_merge(panel->shards, order->kind == PASS_SUMS ? "sums" : "scores");
	return total;
}

CurveSums
pass_sums(const Panel *panel, Candidate candidate, const Candidate *first_stage)
{
	Order order = {PASS_SUMS, 1, &candidate, first_stage};
	CurveSums sums = sums_at(candidate.equation, added_results(panel, &order));

	dense_mirror(sums.products);
	return sums;
}

Matrix
pass_scores(const Panel *panel, const Candidate *candidates, size_t count,
			const Candidate *first_stage)
{
	Order order = {PASS_SCORES, count, candidates, first_stage};
	size_t size = order_score_size(&order);
	Matrix products = matrix_of(added_results(panel, &order), size, size);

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

static void
merge_effects(const Panel *panel, Wanted wanted, double *accuracy, UnitEffects *result)
{
	Dictionary *units = dictionary_create();

	shards_add(panel->shards, accuracy, ACCURACY_LENGTH);
	if (wanted >= WANT_EFFECTS)
	{
		for (size_t i = 0; i < result->units.count; i++)
			dictionary_code(units, result->units.items[i]);
		shards_add_by_key(panel->shards, units, &result->effects, 1);
	}
	shards_merge(panel->shards, "effects");
	result->units = (TextList){units->entries, units->count};
}

UnitEffects
pass_effects(const Panel *panel, Candidate candidate, Wanted wanted)
{
	Order order = {PASS_EFFECTS, 1, &candidate, NULL, wanted};
	UnitEffects result = {NEW_ARRAY(double, panel->group_count), panel_units(panel)};
	double total[ACCURACY_LENGTH] = {0};
	size_t tasks = task_count(panel, ACCURACY_LENGTH);
	size_t most_groups = 0;

	for (size_t task = 0; task < tasks; task++)
	{
		Span groups = groups_of_task(panel, task, tasks);

		most_groups = GREATER(most_groups, groups.end - groups.first);
	}

	Team *team = run_order(panel, &order, tasks, ACCURACY_LENGTH + most_groups);

	for (size_t task = 0; task < tasks; task++)
	{
		const double *slot = team_slot(team, task);
		Span groups = groups_of_task(panel, task, tasks);

		add_scaled(total, 1, slot, ACCURACY_LENGTH);
		memcpy(result.effects + groups.first, slot + ACCURACY_LENGTH,
			   (groups.end - groups.first) * sizeof(double));
	}
	if (team)
		team_stop(team);
	if (panel->shards)
		merge_effects(panel, wanted, total, &result);
	memcpy(&result.accuracy, total, sizeof total);
	result.mean = result.accuracy.effect_sum / result.accuracy.effect_rows;
	return result;
}

static void
merge_times(Panel *panel, size_t most_times, size_t held_out)
{
	Timeline merged = timeline_shortened(&panel->timeline, most_times, held_out);
	double rows = (double) panel->row_count;
	double coverage = merged.coverage;

	order_shards(panel, &(Order){PASS_TIMES});
	shards_add(panel->shards, &rows, 1);
	shards_least(panel->shards, &merged.low, 1);
	shards_greatest(panel->shards, &merged.high, 1);
	shards_greatest(panel->shards, &coverage, 1);
	shards_add_by_key(panel->shards, merged.seen, NULL, 0);
	shards_merge(panel->shards, "times");
	if (!(rows >= 0 && rows < 0x1p53 && coverage <= COVERS_SOME))
		reject_changed_rows();
	panel->row_count = (uint64_t) rows;
	panel->timeline = (Timeline){merged.low, merged.high, dictionary_create()};
	for (const Text *key = merged.seen->entries; key < merged.seen->entries + merged.seen->count;
		 key++)
	{
		if (key->length != sizeof(double) || !isfinite(key_time(*key)))
			reject_changed_rows();
		timeline_add(&panel->timeline, key_time(*key));
	}
	panel->timeline.coverage = GREATER(panel->timeline.coverage, (Coverage) coverage);
}

void
pass_shards(Panel *panel, size_t most_times, size_t held_out)
{
	Text given = shards_take_order(panel->shards);
	Reader in = reader_of(given.bytes ? given : TEXT(""), "shard message");
	Order order = given.bytes ? order_read(&in, panel->width) : (Order){PASS_TIMES};

	for (size_t i = 0; i < order.count; i++)
		equation_check_size(order.candidates[i].equation);
	if (order.kind == PASS_TIMES)
		merge_times(panel, most_times, held_out);
	else if (order.kind == PASS_EFFECTS)
		pass_effects(panel, *order.candidates, order.wanted);
	else
		added_results(panel, &order);
}
