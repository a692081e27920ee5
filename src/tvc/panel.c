/*
 * panel.c
 *		Writes a panel.
 */
#include "tvc/panel.h"

#define CHUNK_SIZE ((size_t) 256 << 10)

/* Every pass copies a panel that is held in memory to its workers. */
#define LARGEST_HELD_SIZE ((size_t) 4 << 20)

Panel *
panel_create(size_t width, uint64_t most_rows)
{
	Panel *panel = NEW(Panel);

	*panel = (Panel){.width = width,
					 .scalings = NEW_ARRAY(Scaling, width),
					 .timeline = timeline_create(),
					 .units = writer_create(),
					 .is_filed = most_rows * width * sizeof(double) >
								 LESSER(LARGEST_HELD_SIZE, host_row_budget()),
					 .chunks = writer_create(),
					 .held = writer_create()};
	for (size_t column = 0; column < width; column++)
		panel->scalings[column] = (Scaling){0, 1};
	return panel;
}

static void
close_chunk(Panel *panel)
{
	if (panel->open.length == 0)
		return;
	if (panel->is_filed)
	{
		panel->open.place = host_file_end();
		host_file_append(panel->held.bytes, panel->held.length);
		panel->held.length = 0;
	}
	write_bytes(&panel->chunks, &panel->open, sizeof panel->open);
	panel->open = (Chunk){.place.offset = panel->held.length, .first_group = panel->group_count};
}

double *
panel_begin_group(Panel *panel, size_t most_rows)
{
	Writer *held = &panel->held;

	RESERVE(held->bytes, held->capacity,
			held->length + (1 + most_rows * panel->width) * sizeof(double));
	return (double *) (held->bytes + held->length) + 1;
}

void
panel_end_group(Panel *panel, const double *rows, size_t count, Text unit)
{
	size_t length = 1 + count * panel->width;

	for (size_t i = 0; i < count; i++)
		timeline_add(&panel->timeline, rows[i * panel->width + TIME_COLUMN]);
	*(double *) write_space(&panel->held, length * sizeof(double)) = (double) count;
	if (unit.bytes)
		write_bytes(&panel->units, &unit, sizeof unit);
	panel->row_count += count;
	panel->group_count++;
	panel->open.length += length;
	if (panel->open.length * sizeof(double) >= CHUNK_SIZE)
		close_chunk(panel);
}

void
panel_finish(Panel *panel)
{
	close_chunk(panel);
	if (panel->is_filed && panel->row_count > 0)
		host_file_publish();
}
