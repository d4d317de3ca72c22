#include "controls.h"

#include <string.h>

#include "../format/screen.h"

#define CONTROL(letter) ((letter)&0x1f)
#define BACKSPACE 0x7f
#define FAR_DOWN (UINT32_MAX / 2)

static void type(struct ibs_controls *self, int key)
{
	char *text = self->filter;
	size_t length = strlen(text);

	if (key == '\n' || key == '\r') {
		while (length && text[length - 1] == ' ')
			text[--length] = '\0';
		self->typing = false;
	} else if (key == IBS_KEY_ESCAPE) {
		memcpy(text, self->earlier_filter, IBS_FILTER_SIZE);
		self->typing = false;
	} else if (key == BACKSPACE || key == CONTROL('H')) {
		while (length && (text[--length] & 0xc0) == 0x80)
			continue;
		text[length] = '\0';
	} else if (key == CONTROL('U')) {
		text[0] = '\0';
	} else if (key >= ' ' + !length && key <= UCHAR_MAX &&
		   length + 1 < IBS_FILTER_SIZE) {
		text[length] = (char)key;
		text[length + 1] = '\0';
	}
}

/* Returns whether @key is one that scrolls. */
static bool scroll(struct ibs_controls *self, int key)
{
	if (key == IBS_KEY_UP || key == 'k')
		self->top -= self->top > 0;
	else if (key == IBS_KEY_DOWN || key == 'j')
		self->top++;
	else if (key == IBS_KEY_PAGE_UP)
		self->top -= IBS_MIN(self->top, self->page);
	else if (key == IBS_KEY_PAGE_DOWN)
		self->top += self->page;
	else if (key == IBS_KEY_HOME)
		self->top = 0;
	else if (key == IBS_KEY_END)
		self->top = FAR_DOWN;
	else
		return false;
	return true;
}

/* Returns whether @key has chosen another list. */
static bool choose(struct ibs_controls *self, int key)
{
	if (key == 's' || key == 'S') {
		unsigned step = key == 's' ? 1 : IBS_ORDER_COUNT - 1;

		if (!self->messages)
			self->order = (self->order + step) % IBS_ORDER_COUNT;
		self->messages = false;
	} else if (key == 'f' || key == 'F') {
		self->messages = !self->messages;
	} else if (key == '/') {
		memcpy(self->earlier_filter, self->filter, IBS_FILTER_SIZE);
		self->filter[0] = '\0';
		self->typing = true;
	} else if (key == IBS_KEY_ESCAPE && self->messages) {
		self->messages = false;
	} else if (key == IBS_KEY_ESCAPE) {
		self->filter[0] = '\0';
	} else {
		return false;
	}
	return true;
}

bool ibs_controls_press(struct ibs_controls *self, int key)
{
	if (self->typing)
		type(self, key);
	else if (key == 'q' || key == 'Q')
		return false;
	else if (key == 'p' || key == 'P' || key == ' ')
		self->paused = !self->paused;
	else if (!scroll(self, key) && choose(self, key))
		self->top = 0;
	return true;
}
