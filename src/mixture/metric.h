/*
 * metric.h
 *		How far each of the population's parameters moves in a step of the sampler.
 *
 * A position moves by M times a standard normal momentum.  M is a triangle over
 * the parameters that covary most (every w and mu, and the spread of each first
 * coefficient), and diagonal elsewhere.
 */
#ifndef ATTRIB_MIXTURE_METRIC_H
#define ATTRIB_MIXTURE_METRIC_H

#include "mixture/mixture.h"

/* In doubles. */
extern size_t metric_length(MixtureShape shape);
extern void metric_start(double *metric, MixtureShape shape, double scale);

/* position += step M momentum, and momentum += step M' gradient */
extern void metric_move(const double *metric, MixtureShape shape, double step,
						const double *momentum, double *position);
extern void metric_kick(const double *metric, MixtureShape shape, double step,
						const double *gradient, double *momentum);

/* Learns a metric from the points of trajectories. */
typedef struct MetricTuner MetricTuner;

extern MetricTuner *metric_tuner_create(MixtureShape shape);
extern void metric_observe(MetricTuner *tuner, const double *position, const double *gradient);
extern void metric_end_trajectory(MetricTuner *tuner, bool keep);

/* Updates `metric` and forgets the points, unless there are too few. */
extern void metric_tune(MetricTuner *tuner, double *metric);

#endif
