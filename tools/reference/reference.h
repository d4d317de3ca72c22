/* Writers of the reference material that comes from the core's two tables. */
#ifndef IBS_REFERENCE_H
#define IBS_REFERENCE_H

void ibs_reference_options_markdown(void);
void ibs_reference_options_roff(void);
void ibs_reference_keys_roff(void);

void ibs_reference_tags_markdown(void);
void ibs_reference_records_markdown(void);
void ibs_reference_prometheus_names(void);
void ibs_reference_index_template(void);

#endif
