/*
 * options_fuzzer.c
 *		Options, which then go to the function that takes them.
 *
 * The input is a digit that chooses the function, and then its options.  Those of
 * the regressions are fuzzed with their formulas, and those of most other fits by themselves.
 */
#include "fuzz.h"

#include "../unit/sample_paths.h"
#include "../unit/sample_rows.h"
#include "attribution/credit.h"
#include "attribution/markov.h"
#include "base/hash.h"
#include "journey/event_log.h"
#include "journey/session_log.h"
#include "journey/transform.h"
#include "plot/picture.h"

#define EVENTS 40

static const Paths *
some_paths(void)
{
	return paths_open(sample_paths(7, 4, 12, 5));
}

static void
fuzz_credit(Text text)
{
	CreditOptions options = default_credit_options;

	APPLY_OPTIONS(text, {credit_options, &options});
	insist_on_table(credit_table(some_paths(), CREDIT_ALL, &options));
}

static void
fuzz_markov(Text text)
{
	MarkovOptions options = default_markov_options;

	APPLY_OPTIONS(text, {markov_options, &options});
	insist_on_table(markov_table(some_paths(), &options));
}

static void
fuzz_transform(Text text)
{
	Transform transform = {0};

	APPLY_OPTIONS(text, {transform_options, &transform});
	read_paths_every_way(paths_transform(some_paths(), &transform));
}

static Instant
event_time(int64_t event)
{
	return (event - 9) * event * event * ONE_DAY / 7;
}

static void
fuzz_journeys(Text text)
{
	JourneyRules rules = default_journey_rules;

	APPLY_OPTIONS(text, {journey_options, &rules});
	journey_rules_check(&rules);

	EventFormat *format = NEW(EventFormat);
	EventLog *log = NEW(EventLog);

	*format = event_format_create(rules, sizeof(uint64_t), (NameOrder){0}, 0);
	event_log_start(log, format);
	for (int64_t i = 0; i < EVENTS; i++)
		event_log_add(log, format, (uint64_t[]){hash_mix(i % 3), 0}, event_time(i),
					  channels_code(format->channels, (Text){&"abcd"[i % 5], i % 5 < 4}),
					  i % 4 == 3, 9.5);
	read_paths_every_way(event_log_paths(log));
}

static void
fuzz_report(Text text)
{
	Subject subject = {.options = default_plot_options};
	bool is_model = take_choice(&text, 2);

	APPLY_OPTIONS(text, {plot_options, &subject.options},
				  {is_model ? model_plot_options : paths_plot_options, &subject.options});
	if (is_model)
		subject.model = model_decode(sample_model());
	else
		subject.paths = some_paths();
	insist_on_text(plot_subject(&subject, NO_TEXT));
	insist_on_text(report_subject(&subject));
}

static void
fuzz_sessions(Text text)
{
	SessionRules rules = default_session_rules;
	SessionLog log;

	rules.gap = FOREVER;
	APPLY_OPTIONS(text, {session_options, &rules});

	SessionFormat format = session_format_create(rules, NULL, 0);

	session_log_start(&log);
	for (int64_t i = 0; i < EVENTS; i++)
		session_log_add(&log, &format, event_time(i), NO_CHANNEL);
	insist_on_table(session_table(&log, &format));
}

void
fuzz(Text input)
{
	static void (*const functions[])(Text) = {fuzz_credit,   fuzz_markov,   fuzz_transform,
											  fuzz_journeys, fuzz_report,   fuzz_sessions,
											  fuzz_mixture,  fuzz_treatment};
	size_t function = take_choice(&input, COUNT_OF(functions));

	functions[function](input);
}
