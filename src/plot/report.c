/*
 * report.c
 *		The report: the finding in a sentence, then warnings, pictures and tables.
 */
#include "plot/story.h"

#include "model/fit_warnings.h"
#include "plot/page.h"

void
story_add_table(Story *story, const char *heading, const Table *table)
{
	if (!table || story->table_count == MOST_STORY_TABLES)
		return;
	story->headings[story->table_count] = heading;
	story->tables[story->table_count++] = table;
}

static void
write_warnings(Writer *page, const Table *warnings)
{
	for (size_t row = 0; row < warnings->row_count; row++)
	{
		Text message = text_in(warnings, row, "message");
		Text detail = text_in(warnings, row, "detail");
		Text hint = text_in(warnings, row, "hint");

		page_element(page, "p class=\"warning\"",
					 text_of(formatted("%s. %s %s", text_copy(message).bytes,
									   text_copy(detail).bytes, text_copy(hint).bytes)));
	}
}

static void
write_pictures(Writer *out, Subject *subject)
{
	write_string(out, "<div class=\"pictures\">\n");
	for (const Picture **picture = subject_pictures(subject); *picture; picture++)
	{
		Text svg = picture_svg(*picture, subject, text_of((*picture)->title));

		write_string(out, "<figure>");
		write_bytes(out, svg.bytes, svg.length);
		write_string(out, "</figure>\n");
	}
	write_string(out, "</div>\n");
}

static Text
write_report(Subject *subject)
{
	const Table *warnings = warnings_keep();
	Story story = subject->paths ? paths_story(subject) : model_story(subject);
	Writer page =
		page_begin(subject->options.title.bytes ? subject->options.title : text_of(story.title));

	page_element(&page, "p class=\"finding\"", text_of(story.finding));
	page_element(&page, "p class=\"note\"", text_of(story.caveat));
	if (subject->model)
		write_warnings(&page, model_warnings(subject->model));
	write_warnings(&page, warnings);
	write_pictures(&page, subject);
	for (size_t i = 0; i < story.table_count; i++)
		page_table(&page, story.headings[i], story.tables[i]);
	return page_end(&page);
}

Text
report_subject(const Subject *subject)
{
	Subject copy = *subject;
	Arena *scratch = arena_create();
	Arena *outer = arena_enter(scratch);

	copy.is_brief = true;

	Text page = write_report(&copy);

	arena_enter(outer);
	page = text_copy(page);
	arena_destroy(scratch);
	return page;
}
