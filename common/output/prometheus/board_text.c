/* The board's two forms of text. */
#include <stdio.h>

#include "base/digits.h"
#include "output/prometheus/board.h"
#include "output/prometheus/grid.h"

#define SAMPLE_ROOM (IBS_METRIC_NAME_SIZE + IBS_NUMBER_ROOM)

static_assert(IBS_BOARD_LINE_SIZE > IBS_LABELS_SIZE + 2 * SAMPLE_ROOM,
	      "a line must hold any sample");

struct writer {
	ibs_line_taker *take;
	void *context;
	char line[IBS_BOARD_LINE_SIZE];
};

static int end_line(struct writer *writer, char *end)
{
	*end++ = '\n';
	return writer->take(writer->context, writer->line,
			    (size_t)(end - writer->line));
}

static char *put_value(char *to, const struct ibs_metric *metric,
		       const struct ibs_sample *sample)
{
	if (metric->held_as == IBS_REAL)
		return ibs_put_real(to, sample->real);
	if (metric->held_as == IBS_UNSIGNED)
		return ibs_put_unsigned(to, sample->raw);
	return ibs_put_signed(to, sample->integer);
}

static int write_heading(struct writer *writer, const struct ibs_metric *metric)
{
	char *line = writer->line;
	int rc = end_line(writer, line + snprintf(line, sizeof(writer->line),
						  "# HELP %s %s", metric->name,
						  metric->help));

	return rc ? rc :
		    end_line(writer,
			     line + snprintf(line, sizeof(writer->line),
					     "# TYPE %s %s", metric->name,
					     metric->type));
}

static int write_sample(struct writer *writer, const struct ibs_column *column,
			const struct ibs_row *row,
			const struct ibs_sample *sample)
{
	uint32_t length = column->is_info ? row->length : row->tags_length;
	char *at = mempcpy(writer->line, column->metric.name,
			   column->metric.name_length);

	if (length) {
		*at++ = '{';
		at = mempcpy(at, row->labels, length);
		*at++ = '}';
	}
	*at++ = ' ';
	return end_line(writer, put_value(at, &column->metric, sample));
}

static int write_family(struct writer *writer, const struct ibs_grid *grid,
			const struct ibs_column *column)
{
	bool begun = false;
	int rc = 0;

	for (uint32_t i = 0; i < grid->row_count && !rc; i++) {
		const struct ibs_sample *sample =
			ibs_grid_sample(grid, column, i);

		if (sample && !begun)
			rc = write_heading(writer, &column->metric);
		if (sample && !rc)
			rc = write_sample(writer, column, &grid->rows[i],
					  sample);
		begun |= sample != NULL;
	}
	return rc;
}

int ibs_board_write_text(const struct ibs_board *board, ibs_line_taker *take,
			 void *context)
{
	struct writer writer = { take, context };
	int rc = 0;

	for (uint32_t i = 0; i < board->grid_count; i++) {
		const struct ibs_grid *grid = &board->grids[i];

		for (uint32_t c = 0; c < grid->column_count && !rc; c++)
			rc = write_family(&writer, grid, &grid->columns[c]);
	}
	return rc;
}

static char *begin_fields(struct writer *writer, const char *labels,
			  uint32_t length)
{
	char *at = mempcpy(stpcpy(writer->line, "ibsweep "), labels, length);

	if (length)
		*at++ = ',';
	return at;
}

/* The info sample, or else all the others. Numbers are floats, as Prometheus's
 * are. */
static int write_fields(struct writer *writer, const struct ibs_grid *grid,
			uint32_t index, bool info)
{
	const struct ibs_row *row = &grid->rows[index];
	char *first = begin_fields(writer, row->labels,
				   info ? row->length : row->tags_length);
	char *at = first,
	     *full = writer->line + sizeof(writer->line) - SAMPLE_ROOM;
	int rc = 0;

	for (uint32_t c = 0; c < grid->column_count && !rc; c++) {
		const struct ibs_column *column = &grid->columns[c];
		const struct ibs_sample *sample =
			column->is_info == info ?
				ibs_grid_sample(grid, column, index) :
				NULL;

		if (!sample)
			continue;
		at = mempcpy(at, column->metric.name,
			     column->metric.name_length);
		*at++ = '=';
		at = put_value(at, &column->metric, sample);
		*at++ = ',';
		if (at > full) {
			rc = end_line(writer, at - 1);
			at = first;
		}
	}
	return rc || at == first ? rc : end_line(writer, at - 1);
}

int ibs_board_write_influx(const struct ibs_board *board, ibs_line_taker *take,
			   void *context)
{
	struct writer writer = { take, context };
	int rc = 0;

	for (uint32_t i = 0; i < board->grid_count; i++) {
		const struct ibs_grid *grid = &board->grids[i];

		for (uint32_t row = 0; row < grid->row_count && !rc; row++) {
			if (!grid->rows[row].labels)
				continue;
			rc = write_fields(&writer, grid, row, true);
			if (!rc)
				rc = write_fields(&writer, grid, row, false);
		}
	}
	return rc;
}
