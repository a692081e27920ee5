/*
 * mixture_fit.h
 *		Fits the mixture logit to the users of a source.
 */
#ifndef ATTRIB_MIXTURE_MIXTURE_FIT_H
#define ATTRIB_MIXTURE_MIXTURE_FIT_H

#include "mixture/digest.h"
#include "mixture/mixture_model.h"

#define MOST_CHAINS 64

typedef struct MixtureOptions
{
	size_t components; /* 0 to choose */
	size_t chains;
	uint64_t seed;
	bool keeps_model;

	PriorKind prior;
	double spread;
	double base_rate;
	int64_t max_components;
	int64_t warmup;
	int64_t max_iterations;
	double min_ess;
	int64_t max_users;
	bool users;
	bool allow_unconverged;
} MixtureOptions;

extern const MixtureOptions default_mixture_options;
extern const OptionSpec mixture_options[];

/* Raises an error if a source with this many columns is too wide. */
extern void require_few_columns(size_t column_count);

typedef struct MixtureFit
{
	Mixture mixture;

	/* For each anchor and draw: the mean of sigma(x' beta) over its rows in the fitted sample. */
	const double *rates;
} MixtureFit;

/* Puts into `model` all that mixture_open() reads.  The source has started the `metrics`. */
extern MixtureFit mixture_fit(Model *model, const UserSource *source, const MixtureOptions *options,
							  const Probe *probes, size_t probe_count, Table *metrics);

#endif
