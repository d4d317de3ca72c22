/*
 * Numbers as text, in any locale. Each function returns the end of what it
 * wrote, and writes no NUL.
 */
#ifndef IBS_DIGITS_H
#define IBS_DIGITS_H

#include <stdint.h>
#include <string.h>

/* More than any number takes, with its sign, suffix and separator. */
#define IBS_NUMBER_ROOM 32
#define IBS_REAL_DIGITS 10

static const uint64_t ibs_tens[] = {
	1,
	10,
	100,
	1000,
	10000,
	100000,
	1000000,
	10000000,
	100000000,
	1000000000,
	10000000000,
	100000000000,
	1000000000000,
	10000000000000,
	100000000000000,
	1000000000000000,
	10000000000000000,
	100000000000000000,
	1000000000000000000,
	10000000000000000000U,
};

/*
 * Numbers are most of a sweep's output, and snprintf() is too slow for them.
 * Writes exactly @count digits, with leading zeros.
 */
static inline char *ibs_put_digits(char *to, uint64_t number, int count)
{
	static const char pairs[] = "00010203040506070809101112131415161718192"
				    "02122232425262728293031323334353637383940"
				    "41424344454647484950515253545556575859606"
				    "16263646566676869707172737475767778798081"
				    "828384858687888990919293949596979899";
	char *at = to + count;

	for (; at - to >= 2; number /= 100) {
		at -= 2;
		memcpy(at, pairs + number % 100 * 2, 2);
	}
	if (at > to)
		*to = (char)('0' + number % 10);
	return to + count;
}

static inline char *ibs_put_unsigned(char *to, uint64_t number)
{
	if (number < 10) {
		*to = (char)('0' + number);
		return to + 1;
	}

	/* 1233 / 4096 is just below log10(2). */
	int count = (64 - __builtin_clzll(number)) * 1233 >> 12;

	return ibs_put_digits(to, number, count + (number >= ibs_tens[count]));
}

static inline char *ibs_put_signed(char *to, int64_t number)
{
	if (number >= 0)
		return ibs_put_unsigned(to, (uint64_t)number);
	*to = '-';
	return ibs_put_unsigned(to + 1, -(uint64_t)number);
}

/* @digits / 10^@places, with no zeros at the end. */
static inline char *ibs_put_fraction(char *to, uint64_t digits, int places)
{
	for (; places && digits % 10 == 0; places--)
		digits /= 10;
	to = ibs_put_unsigned(to, digits / ibs_tens[places]);
	if (!places)
		return to;
	*to = '.';
	return ibs_put_digits(to + 1, digits % ibs_tens[places], places);
}

static inline char *ibs_put_scientific(char *to, double number)
{
	int exponent = 0;

	for (; number >= 1e8; exponent += 8)
		number /= 1e8;
	for (; number < 1; exponent -= 8)
		number *= 1e8;
	for (; number >= 10; exponent++)
		number /= 10;

	double digits = number * (double)ibs_tens[IBS_REAL_DIGITS - 1];

	/* Rounding the largest double up would put it out of range. */
	to = ibs_put_fraction(to,
			      (uint64_t)(digits + (exponent < 308 ? 0.5 : 0)),
			      IBS_REAL_DIGITS - 1);
	*to = 'e';
	return ibs_put_signed(to + 1, exponent);
}

/* Whole numbers below 2^52 are exact; others have IBS_REAL_DIGITS at least. */
static inline char *ibs_put_real(char *to, double number)
{
	if (number == 0)
		return ibs_put_unsigned(to, 0);
	if (number < 0) {
		*to++ = '-';
		number = -number;
	}
	if (number < 1e-5 || number >= 0x1p52)
		return ibs_put_scientific(to, number);

	int places = 0;

	while (number * (double)ibs_tens[places] <
	       (double)ibs_tens[IBS_REAL_DIGITS - 1])
		places++;
	return ibs_put_fraction(
		to, (uint64_t)(number * (double)ibs_tens[places] + 0.5),
		places);
}

#endif
