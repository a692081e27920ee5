/*
 * candidate.c
 *		Runs chains as tasks, and logs their draws.
 */
#include "mixture/candidate.h"

#include "base/tasks.h"
#include "numeric/vector.h"

/* The draws that a task hands back at once take about this many bytes. */
#define PIECE_SIZE ((size_t) 4 << 20)

/* The input is this and then the cohort. */
typedef struct Shared
{
	_Alignas(TASK_ALIGNMENT) MixturePrior prior;
} Shared;

/* A slot is this, the Chain, and then each iteration's result and draw. */
typedef struct Order
{
	_Alignas(TASK_ALIGNMENT) size_t warm_up; /* 0 unless the chain is new */
	size_t iterations;
} Order;

typedef struct Result
{
	Iteration iteration;
	double draw[]; /* and then the residuals */
} Result;

typedef struct Job
{
	Candidate *candidate;
	size_t chain;
} Job;

static size_t
result_size(MixtureShape shape)
{
	return sizeof(Result) + (draw_length(shape) + shape.width) * sizeof(double);
}

static Result *
result_in(Order *order, const Cohort *cohort, size_t number)
{
	Chain *chain = (Chain *) (order + 1);

	return (Result *) ((char *) chain + chain_bytes(cohort, chain->shape) +
					   number * result_size(chain->shape));
}

static void *
prepare(Text input)
{
	return (void *) input.bytes;
}

static void
run_chain(void *context, size_t task, void *slot)
{
	const Shared *shared = context;
	const Cohort *cohort = (const Cohort *) (shared + 1);
	Order *order = slot;
	Chain *chain = (Chain *) (order + 1);
	Sampler *sampler = sampler_create(chain, cohort, &shared->prior);

	if (order->warm_up > 0)
	{
		sampler_start(sampler);
		sampler_warm_up(sampler, order->warm_up);
		order->warm_up = 0;
	}
	for (size_t i = 0; i < order->iterations; i++)
	{
		Result *result = result_in(order, cohort, i);

		result->iteration =
			sampler_iterate(sampler, result->draw, result->draw + draw_length(chain->shape));
	}
}

static const TaskKind chain_tasks = {"mixture chain", prepare, run_chain};
REGISTER_TASK_KIND(chain_tasks)

/* Halving this many leaves enough. */
static size_t
most_whole_draws(const Sampling *sampling)
{
	return 2 * (KEPT_DRAWS / sampling->chains + 1);
}

Candidate *
candidate_create(const Sampling *sampling, size_t components)
{
	Candidate *candidate = NEW(Candidate);
	MixtureShape shape = {components, sampling->basis.width};

	*candidate = (Candidate){sampling, shape, 0, NEW_ARRAY(ChainLog, sampling->chains)};
	for (size_t chain = 0; chain < sampling->chains; chain++)
		candidate->logs[chain] = (ChainLog){.iterations = NEW_ARRAY(Iteration, 0),
											.quantities = NEW_ARRAY(double, 0),
											.features = NEW_ARRAY(double, 0),
											.residuals = NEW_ARRAY(double, 0),
											.stride = 1,
											.draws = NEW_ARRAY(double, 0)};
	return candidate;
}

static void
make_room(const Candidate *candidate, ChainLog *log, size_t length)
{
	const Sampling *sampling = candidate->sampling;
	MixtureShape shape = candidate->shape;

	log->iterations = host_resize(log->iterations, length, sizeof(Iteration));
	log->quantities = host_resize(log->quantities, length * quantity_count(&sampling->basis, shape),
								  sizeof(double));
	log->features =
		host_resize(log->features, length * shape.components * at_factor(shape), sizeof(double));
	log->residuals = host_resize(log->residuals, length * shape.width, sizeof(double));
	log->draws = host_resize(log->draws, LESSER(length, most_whole_draws(sampling)),
							 draw_length(shape) * sizeof(double));
}

static void
log_result(const Candidate *candidate, ChainLog *log, const Result *result)
{
	const Basis *basis = &candidate->sampling->basis;
	MixtureShape shape = candidate->shape;
	size_t number = log->length++, length = draw_length(shape);
	size_t most = most_whole_draws(candidate->sampling);

	log->iterations[number] = result->iteration;
	memcpy(log->residuals + number * shape.width, result->draw + length,
		   shape.width * sizeof(double));
	basis_describe(basis, shape, result->draw,
				   log->quantities + number * quantity_count(basis, shape));
	for (size_t k = 0; k < shape.components; k++)
		memcpy(log->features + (number * shape.components + k) * at_factor(shape),
			   result->draw + k * component_length(shape), at_factor(shape) * sizeof(double));
	if (number == most * log->stride)
	{
		for (size_t i = 1; i < most / 2; i++)
			memcpy(log->draws + i * length, log->draws + 2 * i * length, length * sizeof(double));
		log->stride *= 2;
	}
	if (number % log->stride == 0)
		memcpy(log->draws + number / log->stride * length, result->draw, length * sizeof(double));
	host_check_interrupts();
}

static Team *
start_team(const Sampling *sampling, size_t job_count, MixtureShape largest, size_t piece)
{
	Writer input = writer_create();

	write_bytes(&input, &(Shared){sampling->prior}, sizeof(Shared));
	write_bytes(&input, sampling->cohort, sampling->cohort->size);

	Team *team = team_start(&chain_tasks, writer_text(&input), job_count,
							sizeof(Order) + chain_bytes(sampling->cohort, largest) +
								piece * result_size(largest));

	host_free(input.bytes);
	return team;
}

/* Returns the number of iterations that it needs. */
static size_t
hand_out(Job job, Order *order, size_t length)
{
	const Sampling *sampling = job.candidate->sampling;
	MixtureShape shape = job.candidate->shape;
	ChainLog *log = &job.candidate->logs[job.chain];
	size_t size = chain_bytes(sampling->cohort, shape);

	make_room(job.candidate, log, length);
	if (log->state)
		memcpy(order + 1, log->state, size);
	else
	{
		log->state = host_alloc(size, 1);
		order->warm_up = sampling->warm_up;
		*(Chain *) (order + 1) = (Chain){
			shape, random_stream(sampling->seed, job.chain * MOST_COMPONENTS + shape.components)};
	}
	return order->warm_up + length - log->length;
}

/* Runs up to `piece` iterations of each job, and returns whether more are needed. */
static bool
run_piece(Team *team, const Job *jobs, size_t count, size_t length, size_t piece)
{
	bool is_unfinished = false;

	for (size_t i = 0; i < count; i++)
		((Order *) team_slot(team, i))->iterations =
			LESSER(piece, length - jobs[i].candidate->logs[jobs[i].chain].length);
	team_run(team, count);
	for (size_t i = 0; i < count; i++)
	{
		const Candidate *candidate = jobs[i].candidate;
		const Cohort *cohort = candidate->sampling->cohort;
		ChainLog *log = &candidate->logs[jobs[i].chain];
		Order *order = team_slot(team, i);

		for (size_t number = 0; number < order->iterations; number++)
			log_result(candidate, log, result_in(order, cohort, number));
		memcpy(log->state, order + 1, chain_bytes(cohort, candidate->shape));
		is_unfinished |= log->length < length;
	}
	return is_unfinished;
}

/* The candidates come by rising size.  The longest jobs go first, so that workers end together. */
void
candidates_advance(Candidate *const *candidates, size_t count, size_t chains, size_t length,
				   const char *stage)
{
	MixtureShape largest = candidates[count - 1]->shape;
	size_t piece = LESSER(length, PIECE_SIZE / result_size(largest));
	size_t job_count = count * chains;
	Job *jobs = NEW_ARRAY(Job, job_count);
	uint64_t steps = 0;

	progress_stage(stage, 0);

	Team *team = start_team(candidates[0]->sampling, job_count, largest, piece);

	for (size_t i = 0; i < job_count; i++)
	{
		jobs[i] = (Job){candidates[count - 1 - i / chains], chains - 1 - i % chains};
		jobs[i].candidate->chains = chains;
		steps += hand_out(jobs[i], team_slot(team, i), length);
	}
	progress_expect(steps);
	while (run_piece(team, jobs, job_count, length, piece))
		;
	team_stop(team);
}
