/*
 * canvas.c
 *		Draws SVG.
 */
#include "plot/canvas.h"

#include <math.h>

#define ELLIPSIS "\xE2\x80\xA6"
#define REPLACEMENT "\xEF\xBF\xBD"
#define BOLD_FACTOR 1.1
#define KEY_WIDTH 22.0

#define PUT(canvas, ...) put_and_free(&(canvas)->body, formatted(__VA_ARGS__))

static void
put_and_free(Writer *out, char *string)
{
	write_string(out, string);
	host_free(string);
	host_check_interrupts();
}

/* The palette of Okabe and Ito (2008), with a darker yellow. */
const char *
series_color(size_t series)
{
	static const char *const colors[SERIES_STYLES] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
													  "#e69f00", "#56b4e9", "#222222", "#8f8a2b"};

	return colors[series % SERIES_STYLES];
}

const char *
series_dashes(size_t series)
{
	static const char *const dashes[] = {"none", "7 3", "2 2", "9 3 2 3"};

	return dashes[series % COUNT_OF(dashes)];
}

/* Takes the first character off `text`. */
static Text
take_character(Text *text, uint32_t *character)
{
	size_t size = text_decode_character(*text, character);
	Text taken = {text->bytes, GREATER(size, 1)};

	*character = size ? *character : 0;
	*text = (Text){text->bytes + taken.length, text->length - taken.length};
	return taken;
}

void
write_escaped(Writer *out, Text text)
{
	static const char *const entities[] = {
		['<'] = "&lt;", ['>'] = "&gt;", ['&'] = "&amp;", ['"'] = "&quot;"};

	for (uint32_t c; text.length > 0;)
	{
		Text character = take_character(&text, &c);

		/* XML has no way to write these, and HTML reads the C1 controls as something else. */
		if ((c < ' ' && c != '\n' && c != '\t') || (c >= 0x7F && c < 0xA0) || c == 0xFFFE ||
			c == 0xFFFF)
			character = TEXT(REPLACEMENT);
		else if (c < COUNT_OF(entities) && entities[c])
			character = text_of(entities[c]);
		write_bytes(out, character.bytes, character.length);
	}
}

Text
markup_as_ascii(Text markup)
{
	Writer out = writer_create();

	for (uint32_t c; markup.length > 0;)
	{
		Text character = take_character(&markup, &c);

		if (c < 0x80)
			write_bytes(&out, character.bytes, character.length);
		else
			put_and_free(&out, formatted("&#%u;", c));
	}
	return writer_text(&out);
}

/* A character's whole width goes to its first byte.  The classes follow Helvetica. */
static double
byte_width(char c)
{
	uint8_t byte = (uint8_t) c;
	double ems = 0.58;

	if (byte >= 0x80)
		ems = byte < 0xC0 ? 0 : byte < 0xCE ? 0.78 : byte < 0xE0 ? 0.95 : byte < 0xF0 ? 1.05 : 1.4;
	else if (strchr(" ijlft.,:;!|'/()[]-I", c))
		ems = 0.33;
	else if (strchr("mwMW@%", c))
		ems = 0.98;
	else if (c == '&' || (c >= 'A' && c <= 'Z'))
		ems = 0.76;
	return ems * FONT_SIZE;
}

double
label_width(Text text)
{
	double width = 0;

	for (size_t i = 0; i < text.length; i++)
		width += byte_width(text.bytes[i]);
	return width;
}

/* The length of the longest start of `text` that fits. */
static size_t
fitting_length(Text text, double room)
{
	size_t length = 0;

	while (length < text.length && (room -= byte_width(text.bytes[length])) >= 0)
		length++;
	return length;
}

/* Names of campaigns tend to differ at both ends. */
static void
write_fitted(Writer *out, Text text, double room)
{
	if (label_width(text) <= room + 0.01)
	{
		write_escaped(out, text);
		return;
	}

	double left = room - label_width(TEXT(ELLIPSIS));
	Text head = {text.bytes, fitting_length(text, 0.6 * left)};
	size_t tail = text.length;

	left -= label_width(head);
	for (size_t i = text.length; i > 0 && (left -= byte_width(text.bytes[i - 1])) >= 0; i--)
		tail = byte_width(text.bytes[i - 1]) > 0 ? i - 1 : tail;
	write_escaped(out, head);
	write_string(out, ELLIPSIS);
	write_escaped(out, (Text){text.bytes + tail, text.length - tail});
	write_string(out, "<title>");
	write_escaped(out, text);
	write_string(out, "</title>");
}

Canvas
canvas_create(double width, Text title)
{
	Canvas canvas = {writer_create(), width, MARGIN};

	draw_paragraph(&canvas, title, INK, true);
	return canvas;
}

Text
canvas_finish(const Canvas *canvas, Text title)
{
	Writer out = writer_create();
	double height = ceil(canvas->bottom + MARGIN);

	write_string(
		&out, formatted("<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"%.0f\" "
						"height=\"%.0f\" viewBox=\"0 0 %.0f %.0f\" font-size=\"%.0f\" "
						"font-family=\"Helvetica, Arial, 'Liberation Sans', sans-serif\">\n<title>",
						canvas->width, height, canvas->width, height, FONT_SIZE));
	write_escaped(&out, title);
	write_string(&out, "</title>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
	write_bytes(&out, canvas->body.bytes, canvas->body.length);
	write_string(&out, "</svg>");
	return writer_text(&out);
}

void
draw_label(Canvas *canvas, Point at, Anchor anchor, const char *color, Text text, double room)
{
	static const char *const anchors[] = {"start", "middle", "end", "start"};

	PUT(canvas, "<text x=\"%.1f\" y=\"%.1f\" fill=\"%s\" text-anchor=\"%s\"", at.x,
		at.y + 0.35 * FONT_SIZE, color, anchors[anchor]);
	if (anchor == ANCHOR_UPWARD)
		PUT(canvas, " transform=\"rotate(-90 %.1f %.1f)\"", at.x, at.y);
	write_string(&canvas->body, ">");
	write_fitted(&canvas->body, text, room);
	write_string(&canvas->body, "</text>\n");
}

void
draw_paragraph(Canvas *canvas, Text text, const char *color, bool is_bold)
{
	double room = (canvas->width - 2 * MARGIN) / (is_bold ? BOLD_FACTOR : 1);

	PUT(canvas, "<g font-weight=\"%s\">\n", is_bold ? "bold" : "normal");
	while (text.length > 0)
	{
		size_t length = fitting_length(text, room);
		const char *space = length < text.length ? memrchr(text.bytes, ' ', length + 1) : NULL;

		length = space && space > text.bytes ? (size_t) (space - text.bytes) : length;
		draw_label(canvas, (Point){MARGIN, canvas->bottom + LINE_HEIGHT / 2}, ANCHOR_START, color,
				   (Text){text.bytes, length}, room);
		canvas->bottom += LINE_HEIGHT;
		text = text_trim((Text){text.bytes + length, text.length - length});
	}
	write_string(&canvas->body, "</g>\n");
}

void
draw_legend(Canvas *canvas, TextList names, bool as_lines)
{
	double x = MARGIN;

	canvas->bottom += 2;
	for (size_t series = 0; series < names.count; series++)
	{
		double key = as_lines ? KEY_WIDTH : KEY_WIDTH / 2;
		double width = fmin(label_width(names.items[series]), canvas->width - 2 * MARGIN - key - 4);

		if (x > MARGIN && x + key + 4 + width > canvas->width - MARGIN)
		{
			x = MARGIN;
			canvas->bottom += LINE_HEIGHT;
		}

		double y = canvas->bottom + LINE_HEIGHT / 2;

		if (as_lines)
			draw_path(canvas, (Point[]){{x, y}, {x + key, y}}, 2,
					  formatted("stroke=\"%s\" stroke-width=\"2\" stroke-dasharray=\"%s\"",
								series_color(series), series_dashes(series)));
		else
			draw_marker(canvas, (Point){x + key / 2, y}, series, 4);
		draw_label(canvas, (Point){x + key + 4, y}, ANCHOR_START, INK, names.items[series], width);
		x += key + width + 14;
	}
	canvas->bottom += LINE_HEIGHT;
}

void
draw_line(Canvas *canvas, Point from, Point to, const char *color, double width)
{
	PUT(canvas, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\" stroke-width=\"%g\"/>\n", from.x,
		from.y, to.x, to.y, color, width);
}

/* Regular polygons: a disc, a square, a triangle and a diamond, filled and then hollow. */
void
draw_marker(Canvas *canvas, Point at, size_t series, double radius)
{
	static const struct
	{
		int corners;
		double turn;
		double size;
	} shapes[] = {{12, 0, 0.95}, {4, 0.125, 1.15}, {3, 0, 1.25}, {4, 0, 1.2}};
	size_t shape = series % COUNT_OF(shapes);
	const char *color = series_color(series);
	bool is_hollow = series / COUNT_OF(shapes) % 2;

	write_string(&canvas->body, "<path d=\"");
	for (int i = 0; i < shapes[shape].corners; i++)
	{
		double angle = 2 * M_PI * (shapes[shape].turn + (double) i / shapes[shape].corners);
		double reach = (radius - 0.7) * shapes[shape].size;

		PUT(canvas, "%c%.1f %.1f", i ? 'L' : 'M', at.x + reach * sin(angle),
			at.y - reach * cos(angle));
	}
	PUT(canvas, "Z\" fill=\"%s\" stroke=\"%s\" stroke-width=\"1.4\"/>\n",
		is_hollow ? "#fff" : color, color);
}

static void
close_with_tip(Canvas *canvas, const char *element, Text tip)
{
	if (tip.bytes)
	{
		write_string(&canvas->body, "<title>");
		write_escaped(&canvas->body, tip);
		write_string(&canvas->body, "</title>");
	}
	PUT(canvas, "</%s>\n", element);
}

void
draw_box(Canvas *canvas, Point corner, Point size, const char *color, Text tip)
{
	PUT(canvas, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\">", corner.x,
		corner.y, size.x, size.y, color);
	close_with_tip(canvas, "rect", tip);
}

void
draw_path(Canvas *canvas, const Point *points, size_t count, const char *style)
{
	bool continues = false;

	write_string(&canvas->body, "<path d=\"");
	for (const Point *point = points; point < points + count; point++)
	{
		bool is_drawn = isfinite(point->x) && isfinite(point->y);

		if (is_drawn)
			PUT(canvas, "%c%.1f %.1f", continues ? 'L' : 'M', point->x, point->y);
		continues = is_drawn;
	}
	PUT(canvas, "\" %s/>\n", style);
}

void
draw_ribbon(Canvas *canvas, Point from, Point to, double thickness, const char *color, Text tip)
{
	double middle = (from.x + to.x) / 2;

	PUT(canvas,
		"<path d=\"M%.1f %.1fC%.1f %.1f %.1f %.1f %.1f %.1fv%.2fC%.1f %.1f %.1f %.1f %.1f %.1fZ\" "
		"fill=\"%s\" fill-opacity=\"0.4\">",
		from.x, from.y, middle, from.y, middle, to.y, to.x, to.y, thickness, middle,
		to.y + thickness, middle, from.y + thickness, from.x, from.y + thickness, color);
	close_with_tip(canvas, "path", tip);
}
