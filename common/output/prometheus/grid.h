/* The series of one kind of record: a row for each subject, a column a metric.
 */
#ifndef IBS_PROMETHEUS_GRID_H
#define IBS_PROMETHEUS_GRID_H

#include "base/index.h"
#include "model/digest.h"
#include "output/prometheus/labels.h"
#include "output/prometheus/metric.h"
#include "output/prometheus/peak.h"

struct ibs_row {
	char *labels; /* as in struct ibs_labels; NULL: the row is vacant */
	uint32_t tags_length, length;
	/* Counts its records. A sample is as old as it lags behind. */
	uint64_t serial;
	uint64_t key;
	uint64_t sweep;	  /* that brought its last record */
	int64_t until_ns; /* it may stay so long without another; 0: not at all
			   */

	/* Of a row that may stay, its place in the fabric; else 0. */
	uint64_t guid, peer_guid;
	unsigned port, peer_port;
	struct ibs_held_peak peaks[IBS_PEAK_COUNT];

	/* Of a finding's or an alarm's text. */
	uint64_t wording;
	int64_t worded_ns;
};

struct ibs_sample {
	uint64_t serial;
	union {
		int64_t integer;
		uint64_t raw;
		double real;
	};
};

struct ibs_column {
	struct ibs_metric metric;
	bool is_info;
	struct ibs_sample *samples; /* by row, as far as any had a value */
	uint32_t sample_count;
};

/* Zero-initialise, and set @def. */
struct ibs_grid {
	const struct ibs_record_def *def;
	struct ibs_row *rows;
	uint32_t row_count, row_capacity;
	uint32_t first_vacant; /* no row before it is */
	struct ibs_column *columns;
	uint32_t column_count, column_capacity;
	struct ibs_index rows_by_key, columns_by_field;
	uint64_t rare_records; /* for how many a rare field's value holds */
};

/* The row of @key, or NULL. It lasts until another is added. */
struct ibs_row *ibs_grid_find(const struct ibs_grid *grid, uint64_t key);

/* These return NULL or -ENOMEM if memory runs out. */
struct ibs_row *ibs_grid_add(struct ibs_grid *grid, uint64_t key,
			     const struct ibs_labels *labels);
int ibs_row_label(struct ibs_row *row, const struct ibs_labels *labels);
/* With @adds, an integer is added to that of the row's last record. */
int ibs_grid_set(struct ibs_grid *grid, const struct ibs_row *row,
		 const struct ibs_value *value, bool adds);

/* Removes the rows for which @stays is false. */
void ibs_grid_sift(struct ibs_grid *grid,
		   bool (*stays)(void *context, const struct ibs_grid *grid,
				 struct ibs_row *row),
		   void *context);

void ibs_grid_release(struct ibs_grid *grid);

/* The sample of @column in row number @row, or NULL. */
static inline const struct ibs_sample *ibs_grid_sample(
	const struct ibs_grid *grid, const struct ibs_column *column,
	uint32_t row)
{
	if (row >= column->sample_count || !grid->rows[row].labels)
		return NULL;

	uint64_t age = grid->rows[row].serial - column->samples[row].serial;

	return age <= (column->metric.rare ? grid->rare_records : 0) ?
		       &column->samples[row] :
		       NULL;
}

#endif
