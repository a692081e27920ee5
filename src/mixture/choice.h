/*
 * choice.h
 *		Chooses the number of components, and samples until the chains agree.
 */
#ifndef ATTRIB_MIXTURE_CHOICE_H
#define ATTRIB_MIXTURE_CHOICE_H

#include "mixture/digest.h"

typedef struct ChoiceRules
{
	size_t fewest_components;
	size_t most_components;
	size_t most_iterations; /* of a chain, after its warm-up */
	double least_ess;
	const Probe *probes;
	size_t probe_count;
	size_t row_count;
} ChoiceRules;

typedef struct Choice
{
	Digest digest;
	Verdict verdict;
	Table *comparison; /* a row for each number that was tried */
} Choice;

extern Choice choose_and_sample(const Sampling *sampling, ChoiceRules rules);

extern Table *model_comparison(const Model *model);
extern void model_put_comparison(Model *model, const Table *comparison);

#endif
