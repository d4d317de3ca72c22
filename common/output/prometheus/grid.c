#include "output/prometheus/grid.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

/* Ages the samples of a row's last subject beyond any rare_records. */
#define NEW_SUBJECT (UINT64_C(1) << 20)

struct ibs_row *ibs_grid_find(const struct ibs_grid *grid, uint64_t key)
{
	uint32_t at = ibs_index_get(&grid->rows_by_key, key);

	return at == IBS_NONE ? NULL : &grid->rows[at];
}

int ibs_row_label(struct ibs_row *row, const struct ibs_labels *labels)
{
	if (!row->labels || row->length != labels->length) {
		char *room = realloc(row->labels, labels->length + 1);

		if (!room)
			return -ENOMEM;
		row->labels = room;
	}
	memcpy(row->labels, labels->text, labels->length);
	row->tags_length = labels->tags_length;
	row->length = labels->length;
	return 0;
}

static void vacate(struct ibs_row *row)
{
	free(row->labels);
	*row = (struct ibs_row){ .serial = row->serial };
}

struct ibs_row *ibs_grid_add(struct ibs_grid *grid, uint64_t key,
			     const struct ibs_labels *labels)
{
	uint32_t at = grid->first_vacant;

	while (at < grid->row_count && grid->rows[at].labels)
		at++;
	grid->first_vacant = at;
	if (at == grid->row_count) {
		if (ibs_array_reserve(grid->rows, grid->row_capacity, at + 1))
			return NULL;
		grid->rows[grid->row_count++] = (struct ibs_row){ 0 };
	}

	struct ibs_row *row = &grid->rows[at];

	if (ibs_row_label(row, labels) ||
	    ibs_index_put(&grid->rows_by_key, key, at)) {
		vacate(row);
		return NULL;
	}
	row->key = key;
	row->serial += NEW_SUBJECT;
	return row;
}

/* Two files of a driver can come to one name, which may be written only once.
 */
static uint32_t add_column(struct ibs_grid *grid, const struct ibs_field *field)
{
	struct ibs_column column = { .is_info = field == &ibs_info_field };

	ibs_metric_describe(&column.metric, grid->def, field);
	for (uint32_t i = 0; i < grid->column_count; i++)
		if (!strcmp(grid->columns[i].metric.name, column.metric.name))
			return i;
	if (ibs_array_reserve(grid->columns, grid->column_capacity,
			      grid->column_count + 1))
		return IBS_NONE;
	grid->columns[grid->column_count] = column;
	return grid->column_count++;
}

static struct ibs_column *column_of(struct ibs_grid *grid,
				    const struct ibs_field *field)
{
	/* The definition of a driver's field lasts only for its record. */
	uint64_t key =
		ibs_has_driver_fields(grid->def) ?
			ibs_index_key(ibs_text_hash(field->name), field->type) :
			(uintptr_t)field;
	uint32_t at = ibs_index_get(&grid->columns_by_field, key);

	if (at == IBS_NONE) {
		at = add_column(grid, field);
		if (at == IBS_NONE ||
		    ibs_index_put(&grid->columns_by_field, key, at))
			return NULL;
	}
	return &grid->columns[at];
}

static struct ibs_sample *sample_of(struct ibs_column *column, uint32_t row)
{
	uint32_t had = column->sample_count;

	if (row >= had) {
		if (ibs_array_reserve(column->samples, column->sample_count,
				      row + 1))
			return NULL;
		memset(column->samples + had, 0,
		       (column->sample_count - had) * sizeof(*column->samples));
	}
	return &column->samples[row];
}

int ibs_grid_set(struct ibs_grid *grid, const struct ibs_row *row,
		 const struct ibs_value *value, bool adds)
{
	struct ibs_column *column = column_of(grid, value->field);
	struct ibs_sample *sample =
		column ? sample_of(column, (uint32_t)(row - grid->rows)) : NULL;

	if (!sample)
		return -ENOMEM;
	if (value->field->type == IBS_REAL)
		sample->real = value->real / column->metric.per_unit;
	else if (column->metric.held_as == IBS_REAL)
		sample->real = (double)value->integer / column->metric.per_unit;
	else if (adds && row->serial - sample->serial <= 1)
		sample->raw += value->raw;
	else
		sample->raw = value->raw;
	sample->serial = row->serial;
	return 0;
}

void ibs_grid_sift(struct ibs_grid *grid,
		   bool (*stays)(void *context, const struct ibs_grid *grid,
				 struct ibs_row *row),
		   void *context)
{
	bool any_gone = false;

	for (uint32_t i = 0; i < grid->row_count; i++) {
		if (!grid->rows[i].labels ||
		    stays(context, grid, &grid->rows[i]))
			continue;
		vacate(&grid->rows[i]);
		grid->first_vacant = IBS_MIN(grid->first_vacant, i);
		any_gone = true;
	}
	if (!any_gone)
		return;
	ibs_index_clear(&grid->rows_by_key);
	for (uint32_t i = 0; i < grid->row_count; i++)
		if (grid->rows[i].labels)
			ibs_index_put(&grid->rows_by_key, grid->rows[i].key, i);
}

void ibs_grid_release(struct ibs_grid *grid)
{
	for (uint32_t i = 0; i < grid->row_count; i++)
		free(grid->rows[i].labels);
	for (uint32_t i = 0; i < grid->column_count; i++)
		free(grid->columns[i].samples);
	free(grid->rows);
	free(grid->columns);
	ibs_index_release(&grid->rows_by_key);
	ibs_index_release(&grid->columns_by_field);
}
