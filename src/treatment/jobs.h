/*
 * jobs.h
 *		The pieces of a treatment fit that workers take.
 *
 * One team serves the whole fit, so that the rows are shared once.  Each round,
 * the leader writes jobs into the slots and reads the answers from them.
 */
#ifndef ATTRIB_TREATMENT_JOBS_H
#define ATTRIB_TREATMENT_JOBS_H

#include "base/tasks.h"
#include "treatment/posterior.h"

#define MOST_JOBS 16

/* The most points in one job. */
#define JOB_POINTS 64

typedef enum JobKind
{
	JOB_VALUES,  /* log_posteriors() of the points */
	JOB_EFFECTS, /* find_effects() of the points */
	JOB_CLIMB,   /* climb_job() */
	JOB_CHAIN    /* chain_job() */
} JobKind;

typedef struct Job
{
	JobKind kind;
	Assumptions assumptions;
	size_t point_count;
	double data[]; /* the points and then their results, or what its kind puts there */
} Job;

typedef struct Crew
{
	const TreatmentRows *rows;
	Team *team;
} Crew;

extern Crew crew_start(const TreatmentRows *rows);
extern Job *crew_job(Crew crew, size_t slot, JobKind kind, Assumptions assumptions);

/* Runs JOB_VALUES or JOB_EFFECTS, which counts a step of progress for each point. */
extern Matrix crew_evaluate(Crew crew, JobKind kind, Assumptions assumptions, Matrix points);

static inline Matrix
points_create(const TreatmentRows *rows, size_t count)
{
	return matrix_of(NEW_ZEROS(double, count * rows->parameter_count), count,
					 rows->parameter_count);
}

#endif
