/*
 * jobs.c
 *		Hands a treatment fit's jobs to the team.
 */
#include "treatment/jobs.h"

#include "treatment/effects.h"
#include "treatment/sample.h"

static size_t
result_width(const TreatmentRows *rows, JobKind kind)
{
	return kind == JOB_EFFECTS ? effect_count(rows) : 1;
}

static void *
open_rows(Text input)
{
	return (void *) treatment_rows_open(input);
}

static void
run_job(void *context, size_t task, void *slot)
{
	Job *job = slot;
	Posterior posterior = {context, job->assumptions};
	Matrix points = matrix_of(job->data, job->point_count, posterior.rows->parameter_count);
	double *results = matrix_row(points, points.rows);

	switch (job->kind)
	{
		case JOB_VALUES:
			log_posteriors(posterior, points, results);
			break;
		case JOB_EFFECTS:
			find_effects(posterior, points, results);
			break;
		case JOB_CLIMB:
			climb_job(posterior, (Climb *) job->data);
			break;
		case JOB_CHAIN:
			chain_job(posterior, (ChainState *) job->data);
	}
	progress_add(job->point_count);
}

static const TaskKind treatment_tasks = {"treatment", open_rows, run_job};
REGISTER_TASK_KIND(treatment_tasks)

Crew
crew_start(const TreatmentRows *rows)
{
	size_t points = JOB_POINTS * (rows->parameter_count + effect_count(rows)) * sizeof(double);
	size_t size = GREATER(points, GREATER(climb_size(rows), chain_size(rows)));

	return (Crew){rows, team_start(&treatment_tasks, rows->bytes, MOST_JOBS, sizeof(Job) + size)};
}

Job *
crew_job(Crew crew, size_t slot, JobKind kind, Assumptions assumptions)
{
	Job *job = team_slot(crew.team, slot);

	*job = (Job){kind, assumptions};
	return job;
}

Matrix
crew_evaluate(Crew crew, JobKind kind, Assumptions assumptions, Matrix points)
{
	size_t width = result_width(crew.rows, kind);
	Matrix results = matrix_of(NEW_ARRAY(double, points.rows *width), points.rows, width);
	size_t each = LESSER(JOB_POINTS, round_up(points.rows / MOST_JOBS + 1, SWEEP));

	for (size_t start = 0; start < points.rows; start += MOST_JOBS * each)
	{
		size_t jobs = LESSER(MOST_JOBS, round_up(points.rows - start, each) / each);

		for (size_t j = 0, first = start; j < jobs; j++, first += each)
		{
			Job *job = crew_job(crew, j, kind, assumptions);

			job->point_count = LESSER(each, points.rows - first);
			memcpy(job->data, matrix_row(points, first),
				   job->point_count * points.columns * sizeof(double));
		}
		team_run(crew.team, jobs);
		for (size_t j = 0; j < jobs; j++)
		{
			const Job *job = team_slot(crew.team, j);

			memcpy(matrix_row(results, start + j * each),
				   job->data + job->point_count * points.columns,
				   job->point_count * width * sizeof(double));
		}
	}
	return results;
}
