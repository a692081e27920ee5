/*
 * assess.c
 *		Shares the assessment of a cohort among workers, a block at a time.
 */
#include "mixture/assess.h"

#include "base/tasks.h"
#include "numeric/vector.h"

/* The input is this, the cohort, the draws and their mean. */
typedef struct Request
{
	_Alignas(TASK_ALIGNMENT) MixtureShape shape;
	size_t draw_count;
	size_t rounds;
	uint64_t seed;
} Request;

typedef struct Job
{
	const Kernels *kernels;
	Assessor *assessor;
	uint64_t seed;
} Job;

static void *
prepare(Text input)
{
	Job *job = NEW(Job);
	const Request *request = (const Request *) input.bytes;
	const Cohort *cohort = (const Cohort *) (request + 1);
	MixtureDraws draws = {request->shape, request->draw_count,
						  (const double *) ((const char *) cohort + cohort->size)};
	MixtureDraws mean = {draws.shape, 1, draw_component(draws, draws.count, 0)};

	job->kernels = kernels_up_to(cohort->lanes);
	job->assessor = job->kernels->assessor_create(cohort, draws, mean, request->rounds);
	job->seed = request->seed;
	return job;
}

static void
run_block(void *context, size_t block, void *slot)
{
	const Job *job = context;

	job->kernels->assess(job->assessor, block, random_stream(job->seed, block), slot);
	progress_add(job->kernels->lanes);
}

static const TaskKind assess_tasks = {"mixture users", prepare, run_block};
REGISTER_TASK_KIND(assess_tasks)

Assessment
assess_users(const Cohort *cohort, MixtureDraws draws, size_t rounds, uint64_t seed)
{
	size_t length = profile_length(draws.shape), lanes = cohort->lanes;
	size_t blocks = round_up(cohort->users, lanes) / lanes;
	Assessment result = {NEW_ARRAY(double, cohort->users), NEW_ARRAY(float, cohort->users *length)};
	Writer input = writer_create();

	write_bytes(&input, &(Request){draws.shape, draws.count, rounds, seed}, sizeof(Request));
	write_bytes(&input, cohort, cohort->size);
	write_bytes(&input, draws.values, draws.count * draw_length(draws.shape) * sizeof(double));
	write_bytes(&input, mean_draw(draws).values, draw_length(draws.shape) * sizeof(double));

	Team *team = team_start(&assess_tasks, writer_text(&input), blocks,
							(length + 1) * lanes * sizeof(float));

	host_free(input.bytes);
	team_run(team, blocks);
	for (size_t place = 0; place < cohort->users; place++)
	{
		const float *slot = team_slot(team, place / lanes);
		size_t user = cohort_user(cohort, place);

		for (size_t i = 0; i < length; i++)
			result.profiles[user * length + i] = slot[i * lanes + place % lanes];
		result.held_out[user] = slot[length * lanes + place % lanes];
	}
	team_stop(team);
	return result;
}
