/*
 * digest.h
 *		What a candidate's chains have found: a verdict, summaries and relabelled draws.
 */
#ifndef ATTRIB_MIXTURE_DIGEST_H
#define ATTRIB_MIXTURE_DIGEST_H

#include "bayes/diagnostics.h"
#include "mixture/candidate.h"
#include "mixture/relabel.h"

/* A further quantity to watch: a weighted sum of the population means of the source's columns. */
typedef struct Probe
{
	const char *name;
	const double *weights;
} Probe;

extern double probe_value(Probe probe, const Basis *basis, const double *quantities);

/* Over the quantities that do not depend on labels. */
typedef struct Verdict
{
	double shortfall; /* the greatest; see convergence_shortfall() */
	const char *worst;
	double rhat;
	double ess;
	double ess_tail;
} Verdict;

extern Verdict judge_candidate(const Candidate *candidate, const Probe *probes, size_t probe_count,
							   double least_ess);

typedef struct Digest
{
	const Candidate *candidate;
	size_t length; /* of each chain */
	Labels *labels;
	double paper_log_likelihood;
	size_t divergences;
} Digest;

extern Digest digest_candidate(const Candidate *candidate);

/* Up to `count` relabelled draws, evenly spaced.  `origins`, unless NULL, gets their chains. */
extern MixtureDraws digest_draws(const Digest *digest, size_t count, int64_t *origins);

/* For `count` evenly spaced draws, the sum of y - sigma(x' beta) over an anchor's rows. */
extern void digest_residuals(const Digest *digest, size_t anchor, size_t count, double *sums);

/* Of each quantity, from all draws. */
extern DrawSummary *digest_summaries(const Digest *digest);

#endif
