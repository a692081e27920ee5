/*
 * digest.c
 *		Judges a candidate's chains, and summarises them once they are relabelled.
 */
#include "mixture/digest.h"

#include "bayes/posterior.h"
#include "numeric/vector.h"

typedef struct Judge
{
	Verdict verdict;
	double least_ess;
	Draws draws;
} Judge;

static const double *
quantities_at(const Candidate *candidate, size_t draw)
{
	size_t length = candidate->logs[0].length;

	return candidate->logs[draw / length].quantities +
		   draw % length * quantity_count(&candidate->sampling->basis, candidate->shape);
}

static Iteration
iteration_at(const Candidate *candidate, size_t draw)
{
	size_t length = candidate->logs[0].length;

	return candidate->logs[draw / length].iterations[draw % length];
}

double
probe_value(Probe probe, const Basis *basis, const double *quantities)
{
	double sum = 0;

	for (size_t t = 0; t < basis->term_count; t++)
		sum += probe.weights[basis->term_columns[t]] * quantities[t];
	return sum;
}

static void
judge_values(Judge *judge, const char *name)
{
	DrawSummary summary = summarize_draws(judge->draws);
	double shortfall = convergence_shortfall(summary, judge->least_ess);
	Verdict *verdict = &judge->verdict;

	if (shortfall > verdict->shortfall)
	{
		verdict->shortfall = shortfall;
		verdict->worst = formatted("%s has %s", name, describe_convergence(summary));
	}
	verdict->rhat = fmax(verdict->rhat, summary.rhat);
	verdict->ess = fmin(verdict->ess, summary.ess);
	verdict->ess_tail = fmin(verdict->ess_tail, summary.ess_tail);
}

Verdict
judge_candidate(const Candidate *candidate, const Probe *probes, size_t probe_count,
				double least_ess)
{
	const Basis *basis = &candidate->sampling->basis;
	size_t length = candidate->logs[0].length, count = candidate->chains * length;
	size_t terms = basis->term_count;
	double *values = NEW_ARRAY(double, count);
	Judge judge = {{-1, NULL, NAN, NAN, NAN}, least_ess, {values, candidate->chains, length}};

	for (size_t q = 0; q < 2 * terms; q++)
	{
		size_t term = q < terms ? q : q - terms;

		for (size_t draw = 0; draw < count; draw++)
			values[draw] = quantities_at(candidate, draw)[q];
		judge_values(&judge, formatted("the %s of %s", q < terms ? "mean" : "sd",
									   describe_term(basis->terms[term], basis->levels[term])));
	}
	for (size_t p = 0; p < probe_count; p++)
	{
		for (size_t draw = 0; draw < count; draw++)
			values[draw] = probe_value(probes[p], basis, quantities_at(candidate, draw));
		judge_values(&judge, probes[p].name);
	}
	for (size_t draw = 0; draw < count; draw++)
		values[draw] = iteration_at(candidate, draw).log_likelihood;
	judge_values(&judge, "the log-likelihood");
	host_free(values);
	return judge.verdict;
}

Digest
digest_candidate(const Candidate *candidate)
{
	size_t length = candidate->logs[0].length, count = candidate->chains * length;
	size_t each = length * candidate->shape.components * at_factor(candidate->shape);
	double *features = NEW_ARRAY(double, candidate->chains *each);
	Digest digest = {candidate, length};
	size_t likeliest = 0;

	for (size_t chain = 0; chain < candidate->chains; chain++)
		memcpy(features + chain * each, candidate->logs[chain].features, each * sizeof(double));
	for (size_t draw = 0; draw < count; draw++)
	{
		Iteration iteration = iteration_at(candidate, draw);

		digest.paper_log_likelihood += iteration.paper_log_likelihood / (double) count;
		digest.divergences += iteration.diverged;
		if (iteration.log_likelihood > iteration_at(candidate, likeliest).log_likelihood)
			likeliest = draw;
	}
	digest.labels = relabel(candidate->shape, features, count, likeliest);
	host_free(features);
	return digest;
}

MixtureDraws
digest_draws(const Digest *digest, size_t count, int64_t *origins)
{
	const Candidate *candidate = digest->candidate;
	MixtureShape shape = candidate->shape;
	size_t stride = candidate->logs[0].stride, length = component_length(shape);
	size_t each = (digest->length + stride - 1) / stride, available = candidate->chains * each;

	count = LESSER(count, available);

	double *values = NEW_ARRAY(double, count *draw_length(shape));

	for (size_t i = 0; i < count; i++)
	{
		size_t chosen = spaced(i, count, available);
		size_t chain = chosen / each, number = chosen % each;
		const double *draw = candidate->logs[chain].draws + number * draw_length(shape);
		Labels labels = digest->labels[chain * digest->length + number * stride];

		for (size_t k = 0; k < shape.components; k++)
			memcpy(values + i * draw_length(shape) + k * length,
				   draw + labels.components[k] * length, length * sizeof(double));
		if (origins)
			origins[i] = (int64_t) chain + 1;
	}
	return (MixtureDraws){shape, count, values};
}

void
digest_residuals(const Digest *digest, size_t anchor, size_t count, double *sums)
{
	const Candidate *candidate = digest->candidate;
	const Basis *basis = &candidate->sampling->basis;

	for (size_t i = 0; i < count; i++)
	{
		size_t draw = spaced(i, count, candidate->chains * digest->length);

		sums[i] = basis_decode_sum(basis, anchor,
								   candidate->logs[draw / digest->length].residuals +
									   draw % digest->length * basis->width);
	}
}

DrawSummary *
digest_summaries(const Digest *digest)
{
	const Candidate *candidate = digest->candidate;
	const Basis *basis = &candidate->sampling->basis;
	size_t count = candidate->chains * digest->length, first = at_record(basis, 0);
	size_t quantities = quantity_count(basis, candidate->shape);
	DrawSummary *summaries = NEW_ARRAY(DrawSummary, quantities);
	double *values = NEW_ARRAY(double, count);

	for (size_t q = 0; q < quantities; q++)
	{
		for (size_t draw = 0; draw < count; draw++)
		{
			size_t at = q;

			if (q >= first)
				at =
					at_record(basis,
							  digest->labels[draw].components[(q - first) / record_length(basis)]) +
					(q - first) % record_length(basis);
			values[draw] = quantities_at(candidate, draw)[at];
		}
		summaries[q] = summarize_draws((Draws){values, candidate->chains, digest->length});
	}
	return summaries;
}
