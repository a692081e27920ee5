/*
 * fit_pictures.c
 *		The pictures of curves in time, of mixtures, and of treatment effects.
 */
#include "plot/picture.h"

#define MOST_CURVE_POINTS 2000
#define DENSITY_POINTS 81
#define DENSITY_REACH 3.5 /* standard deviations */

static void
draw_curve(Canvas *canvas, const Table *table, size_t first, size_t end)
{
	const char *time = !isnan(number_in(table, first, "day"))  ? "day"
					   : !isnan(number_in(table, first, "at")) ? "at"
															   : "t";
	Panel *panel = panel_new(term_in(table, first), NULL, 130);
	Series *series = panel_series(panel, NO_TEXT, MARK_LINE);
	size_t step = (end - first) / MOST_CURVE_POINTS + 1;

	for (size_t row = first; row < end; row++)
		if ((row - first) % step == 0 || row + 1 == end)
			add_rows(series, table, row, row + 1, time, "estimate");
	panel->x.kind = strcmp(time, "t") == 0 ? SCALE_NUMBER : SCALE_DAYS;
	for (size_t i = 0; i < series->count && panel->x.kind == SCALE_DAYS; i++)
		series->samples[i].x /= (double) ONE_DAY;
	draw_panel(canvas, panel);
}

/* An intercept only absorbs the season, so it comes last. */
static void
draw_curves(Canvas *canvas, Subject *subject, const Table *table)
{
	size_t most = subject_top(subject, 6);
	size_t count = 0;

	draw_paragraph(
		canvas, text_of(formatted("With pointwise %g%% bands.", 100 * subject->options.confidence)),
		FAINT_INK, false);
	for (int intercept = 0; intercept < 2; intercept++)
		for (size_t first = 0, end; first < table->row_count; first = end)
		{
			end = run_end(table, first);
			if (!shows_term(subject, table, first) ||
				row_has(table, first, "term", "(Intercept)") != intercept)
				continue;
			if (count++ < most)
				draw_curve(canvas, table, first, end);
		}
	note_hidden_panels(canvas, most, count);
}

static void
draw_success(Canvas *canvas, Subject *subject, const Table *table)
{
	DotChart chart = dot_chart(with_intervals(subject, "conversion rate"), SCALE_PERCENT, 0,
							   subject_top(subject, 100));

	for (size_t row = 0; row < table->row_count; row++)
	{
		Text channel = text_in(table, row, "channel");

		dot_add(&chart, channel, TEXT("predicted"), number_in(table, row, "predicted_rate"),
				number_in(table, row, "low"), number_in(table, row, "high"));
		dot_add(&chart, channel, TEXT("observed"), number_in(table, row, "conversion_rate"), NAN,
				NAN);
	}
	draw_dots(canvas, &chart);
}

static void
draw_posterior(Canvas *canvas, Subject *subject, const Table *table)
{
	draw_estimates(canvas, subject, table, "mean", "posterior mean");
}

/* A segment's posterior mean of a part, for the term of row `like` unless that is its size. */
static double
segment_mean(const Table *table, size_t like, const char *part, double component)
{
	for (size_t row = 0; row < table->row_count; row++)
	{
		double own = number_in(table, row, "component");

		if (row_has(table, row, "part", part) &&
			(own == component || (isnan(own) && isnan(component))) &&
			(strcmp(part, "size") == 0 ||
			 (text_equal(text_in(table, row, "term"), text_in(table, like, "term")) &&
			  text_equal(text_in(table, row, "level"), text_in(table, like, "level")))))
			return number_in(table, row, "mean");
	}
	return NAN;
}

static void
add_segment(Panel *panel, const Table *table, size_t like, double component, double size)
{
	double mean = segment_mean(table, like, "mean", component);
	double sd = segment_mean(table, like, "sd", component);
	Text name = isnan(component)
					? NO_TEXT
					: text_of(formatted("segment %.0f (%.0f%%)", component, 100 * size));
	Series *series = panel_series(panel, name, MARK_AREA);

	for (int i = 0; i < DENSITY_POINTS; i++)
	{
		double z = DENSITY_REACH * (2.0 * i / (DENSITY_POINTS - 1) - 1);

		series_add(series, mean + z * sd, size * exp(-z * z / 2) / (sd * sqrt(2 * M_PI)), NAN, NAN);
	}
}

static void
draw_segments(Canvas *canvas, Subject *subject, const Table *unused)
{
	const Table *table = subject_table(subject, "posterior");
	size_t most = subject_top(subject, 4);
	size_t count = 0;

	draw_paragraph(canvas, TEXT("The density of each coefficient over users."), FAINT_INK, false);
	for (size_t row = 0; table && row < table->row_count; row++)
	{
		if (!row_has(table, row, "part", "mean") || !isnan(number_in(table, row, "component")) ||
			!shows_term(subject, table, row) || count++ >= most)
			continue;

		Panel *panel = panel_new(term_in(table, row), NULL, 100);

		for (int component = 1;
			 component <= SERIES_STYLES && !isnan(segment_mean(table, row, "mean", component));
			 component++)
			add_segment(panel, table, row, component, segment_mean(table, row, "size", component));
		if (panel->count == 0)
			add_segment(panel, table, row, NAN, 1);
		draw_panel(canvas, panel);
	}
	note_hidden_panels(canvas, most, count);
}

/* A panel for each mean of the whole population, with a line for each chain. */
static void
draw_traces(Canvas *canvas, Subject *subject, const Table *table)
{
	size_t most = subject_top(subject, 4);
	Dictionary *terms = dictionary_create();
	Panel **panels = NEW_ARRAY(Panel *, most);

	draw_paragraph(canvas, TEXT("The draws of each chain. They should wander over the same range."),
				   FAINT_INK, false);
	for (size_t row = 0; row < table->row_count; row++)
	{
		double chain = number_in(table, row, "chain");

		host_check_interrupts();
		if (!row_has(table, row, "part", "mean") || !isnan(number_in(table, row, "component")) ||
			!shows_term(subject, table, row) || !(chain >= 1 && chain <= SERIES_STYLES))
			continue;

		uint32_t known = terms->count;
		uint32_t term = dictionary_code(terms, term_in(table, row));

		if (term >= most)
			continue;
		if (term == known)
			panels[term] = panel_new(terms->entries[term], NULL, 90);
		while ((double) panels[term]->count < chain)
			panel_series(panels[term], NO_TEXT, MARK_THIN);

		Series *series = &panels[term]->series[(size_t) chain - 1];

		series_add(series, (double) series->count + 1, number_in(table, row, "value"), NAN, NAN);
	}
	for (size_t term = 0; term < LESSER(terms->count, most); term++)
		draw_panel(canvas, panels[term]);
	note_hidden_panels(canvas, most, terms->count);
}

static bool
is_overall_effect(const Table *table, size_t row)
{
	return (row_has(table, row, "effect", "ate") || row_has(table, row, "effect", "att")) &&
		   !text_in(table, row, "term").bytes;
}

static void
draw_treatment_effects(Canvas *canvas, Subject *subject, const Table *table, Text outcome)
{
	DotChart chart = dot_chart(with_intervals(subject, formatted("effect on %s", quoted(outcome))),
							   SCALE_NUMBER, 0, 100);

	for (size_t row = 0; row < table->row_count; row++)
		if (is_overall_effect(table, row) && text_equal(text_in(table, row, "outcome"), outcome))
			dot_add(&chart, text_in(table, row, "method"),
					row_has(table, row, "effect", "ate") ? TEXT("on everyone")
														 : TEXT("on the treated"),
					number_in(table, row, "estimate"), number_in(table, row, "low"),
					number_in(table, row, "high"));
	draw_dots(canvas, &chart);
}

static TextList
outcomes_of(const Table *table)
{
	Dictionary *outcomes = dictionary_create();

	for (size_t row = 0; row < table->row_count; row++)
		dictionary_code(outcomes, text_in(table, row, "outcome"));
	return (TextList){outcomes->entries, outcomes->count};
}

static void
draw_effects(Canvas *canvas, Subject *subject, const Table *table)
{
	TextList outcomes = outcomes_of(table);

	for (size_t i = 0; i < outcomes.count; i++)
		draw_treatment_effects(canvas, subject, table, outcomes.items[i]);
}

static void
draw_overlap(Canvas *canvas, Subject *subject, const Table *table)
{
	Panel *panel = panel_new(TEXT("Share of each arm"), "chance of treatment", 200);

	panel->x.kind = panel->y.kind = SCALE_PERCENT;
	add_histogram(panel_series(panel, TEXT("treated"), MARK_AREA), table, "treated");
	add_histogram(panel_series(panel, TEXT("untreated"), MARK_AREA), table, "untreated");
	draw_panel(canvas, panel);
}

static void
draw_balance(Canvas *canvas, Subject *subject, const Table *table)
{
	DotChart chart = dot_chart("standardised difference between the arms", SCALE_NUMBER, 0,
							   subject_top(subject, 100));

	for (size_t row = 0; row < table->row_count; row++)
		if (row_has(table, row, "effect", "ate") && shows_term(subject, table, row))
		{
			dot_add(&chart, term_in(table, row), TEXT("after weighting"),
					number_in(table, row, "smd_after"), NAN, NAN);
			dot_add(&chart, term_in(table, row), TEXT("before"),
					number_in(table, row, "smd_before"), NAN, NAN);
		}
	draw_dots(canvas, &chart);
}

static void
draw_sensitivity(Canvas *canvas, Subject *subject, const Table *table)
{
	TextList outcomes = outcomes_of(table);

	for (size_t i = 0; i < outcomes.count; i++)
	{
		Panel *panel = panel_new(text_of(formatted("Effect on %s", quoted(outcomes.items[i]))),
								 "selection, as Kendall's tau", 170);
		Series *everyone = panel_series(panel, TEXT("on everyone"), MARK_LINE);
		Series *treated = panel_series(panel, TEXT("on the treated"), MARK_LINE);
		Series *zero = panel_series(panel, NO_TEXT, MARK_GUIDE);

		for (size_t row = 0; row < table->row_count; row++)
			if (text_equal(text_in(table, row, "outcome"), outcomes.items[i]))
			{
				add_rows(everyone, table, row, row + 1, "tau", "ate");
				add_rows(treated, table, row, row + 1, "tau", "att");
				series_add(zero, number_in(table, row, "tau"), 0, NAN, NAN);
			}
		draw_panel(canvas, panel);
	}
}

const Picture fit_pictures[] = {
	{"curves", "Coefficients over time", "curves", draw_curves},
	{"success", "Conversion by channel", "success", draw_success},
	{"effects", "Treatment effects", "effects", draw_effects, "ate"},
	{"sensitivity", "The effect under each degree of selection", "sensitivity", draw_sensitivity},
	{"overlap", "Overlap of the arms", "propensity_histogram", draw_overlap},
	{"balance", "Balance of the covariates", "balance", draw_balance},
	{"segments", "Segments", "draws", draw_segments},
	{"posterior", "Posterior", "posterior", draw_posterior},
	{"traces", "Traces", "draws", draw_traces},
	{NULL},
};
