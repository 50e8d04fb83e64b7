#include "core/program/printf.h"

#include <fenv.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Past this width or precision a conversion fails, rather than take the host's memory. */
enum { MAX_FIELD = 1 << 20, MAX_FLAGS = 8, NO_PRECISION = -1 };

struct conversion {
	char flags[MAX_FLAGS + 1];
	int width, precision;
	int components;
	int bits; /* Of an integer. */
	char kind;
};

struct printer {
	const struct printf_call *call;
	const char *at;
	uint32_t used;
	struct byte_writer *out;
};

static bool accept(struct printer *printer, const char *text)
{
	size_t length = strlen(text);
	if (strncmp(printer->at, text, length) != 0)
		return false;
	printer->at += length;
	return true;
}

static bool take_value(struct printer *printer, uint64_t *value)
{
	if (printer->used == printer->call->count)
		return false;
	*value = printer->call->values[printer->used++];
	return true;
}

static bool parse_number(struct printer *printer, int *number)
{
	uint64_t value = 0;
	if (accept(printer, "*")) {
		if (!take_value(printer, &value))
			return false;
	} else {
		while (*printer->at >= '0' && *printer->at <= '9' && value <= MAX_FIELD)
			value = value * 10 + (*printer->at++ - '0');
	}
	*number = (int32_t)value;
	return *number >= -MAX_FIELD && *number <= MAX_FIELD;
}

static int parse_length(struct printer *printer)
{
	if (accept(printer, "hh"))
		return 8;
	if (accept(printer, "hl"))
		return 32;
	if (accept(printer, "h"))
		return 16;
	/* OpenCL C has only l, but programs use C's names for the same width. */
	bool wide =
		accept(printer, "ll") || accept(printer, "l") || accept(printer, "z") || accept(printer, "t");
	return wide ? 64 : 32;
}

/* %[flags][width][.precision][vN][length]kind */
static bool parse_conversion(struct printer *printer, struct conversion *conversion)
{
	*conversion = (struct conversion){ .precision = NO_PRECISION, .components = 1 };
	for (size_t count = 0; *printer->at && strchr("-+ #0", *printer->at); printer->at++)
		if (!strchr(conversion->flags, *printer->at))
			conversion->flags[count++] = *printer->at;
	if (!parse_number(printer, &conversion->width) ||
	    (accept(printer, ".") && !parse_number(printer, &conversion->precision)) ||
	    (accept(printer, "v") &&
	     (!parse_number(printer, &conversion->components) || conversion->components < 2)))
		return false;
	conversion->bits = parse_length(printer);
	conversion->kind = *printer->at;
	return conversion->kind && printer->at++;
}

/* Has the C library do the conversion, with this length modifier. Width, precision and value follow. */
static bool convert(struct printer *printer, const struct conversion *conversion, const char *length, ...)
{
	char format[MAX_FLAGS + 16], *text;
	snprintf(format, sizeof format, "%%%s*.*%s%c", conversion->flags, length, conversion->kind);
	va_list arguments;
	va_start(arguments, length);
	int size = vasprintf(&text, format, arguments);
	va_end(arguments);
	if (size < 0)
		return false;
	write_bytes(printer->out, text, size);
	free(text);
	return true;
}

static const char *string_at(const struct printf_call *call, uint64_t address)
{
	const char *text = call->string_at ? call->string_at(call->strings, address) : (const char *)address;
	return text ? text : "(null)";
}

static bool print_value(struct printer *printer, const struct conversion *conversion, uint64_t value)
{
	int width = conversion->width, precision = conversion->precision, unused = 64 - conversion->bits;
	if (strchr("di", conversion->kind))
		return convert(printer, conversion, "l", width, precision,
		               (int64_t)(value << unused) >> unused);
	if (strchr("ouxX", conversion->kind))
		return convert(printer, conversion, "l", width, precision, value << unused >> unused);
	if (strchr("aAeEfFgG", conversion->kind)) {
		double number;
		memcpy(&number, &value, sizeof number);
		return convert(printer, conversion, "", width, precision, number);
	}
	switch (conversion->kind) {
	case 'c': return convert(printer, conversion, "", width, NO_PRECISION, (int)value);
	case 's': return convert(printer, conversion, "", width, precision, string_at(printer->call, value));
	case 'p': return convert(printer, conversion, "", width, NO_PRECISION, (void *)value);
	default: return false;
	}
}

static bool print_conversion(struct printer *printer)
{
	if (accept(printer, "%")) {
		write_bytes(printer->out, "%", 1);
		return true;
	}
	struct conversion conversion;
	if (!parse_conversion(printer, &conversion))
		return false;
	for (int i = 0; i < conversion.components; i++) {
		uint64_t value;
		write_bytes(printer->out, ",", i > 0);
		if (!take_value(printer, &value) || !print_value(printer, &conversion, value))
			return false;
	}
	return true;
}

static bool print_all(struct printer *printer)
{
	for (;;) {
		size_t plain = strcspn(printer->at, "%");
		write_bytes(printer->out, printer->at, plain);
		printer->at += plain;
		if (!accept(printer, "%"))
			return !printer->out->failed;
		if (!print_conversion(printer))
			return false;
	}
}

bool printf_format(const struct printf_call *call, struct byte_writer *out)
{
	locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	if (!plain)
		return false;
	locale_t locale = uselocale(plain);
	fenv_t environment;
	fegetenv(&environment);
	fesetenv(FE_DFL_ENV);
	bool done = print_all(&(struct printer){ .call = call, .at = call->format, .out = out });
	fesetenv(&environment);
	uselocale(locale);
	freelocale(plain);
	return done;
}

int printf_write(const struct printf_call *call)
{
	struct byte_writer text = { 0 };
	bool done = printf_format(call, &text);
	if (text.size && fwrite(text.data, text.size, 1, stdout) != 1)
		done = false;
	free(text.data);
	return done ? 0 : -1;
}

void printf_flush(void)
{
	fflush(stdout);
}
