#include "cli/export/chrome-events.h"

#include <string.h>

enum { FLUSH_SIZE = 1 << 16, NS_PER_US = 1000, DIGITS_OF_NS = 3, MOST_DIGITS = 20 };

JsonBuilder *clg_event_text_begin(const char *name, const char *category)
{
    JsonBuilder *json = json_builder_new();
    json_builder_begin_object(json);
    clg_json_string(json, "name", name);
    clg_json_string(json, "cat", category);
    clg_json_begin_object(json, "args");
    return json;
}

ClgEventText *clg_event_text_end(JsonBuilder *json)
{
    json_builder_end_object(json_builder_end_object(json));
    char *text = clg_json_to_text(json, false);
    g_object_unref(json);
    text[strlen(text) - strlen("}}")] = '\0';
    return text;
}

/* printf, or calls into GLib for each piece, would take most of the time of an export. */
static inline GString *put_bytes(GString *text, const char *bytes, size_t length)
{
    if (text->len + length >= text->allocated_len)
        return g_string_append_len(text, bytes, (gssize)length);
    memcpy(text->str + text->len, bytes, length);
    text->str[text->len += length] = '\0';
    return text;
}

static inline GString *put(GString *text, const char *piece)
{
    return put_bytes(text, piece, strlen(piece));
}

/* Writes them so that they end at `end`, and returns where they begin. */
static inline char *format_digits(char *end, uint64_t value, size_t fewest)
{
    char *first = end;
    for (; value > 0 || first > end - fewest; value /= 10)
        *--first = (char)('0' + value % 10);
    return first;
}

static inline void put_number(GString *text, const char *before, int64_t value)
{
    char digits[MOST_DIGITS];
    char *end = digits + sizeof digits;
    char *first = format_digits(end, (uint64_t)ABS(value), 1);
    if (value < 0)
        *--first = '-';
    put_bytes(put(text, before), first, (size_t)(end - first));
}

/* The format counts microseconds. */
static inline void put_time(GString *text, const char *before, ClgTime ns)
{
    char fraction[DIGITS_OF_NS + 1] = ".";
    format_digits(fraction + sizeof fraction, (uint64_t)MAX(ns, 0) % NS_PER_US, DIGITS_OF_NS);
    put_number(text, before, MAX(ns, 0) / NS_PER_US);
    put_bytes(text, fraction, sizeof fraction);
}

static GString *begin_event(ClgEventWriter *writer)
{
    if (writer->pending->len >= FLUSH_SIZE) {
        fwrite(writer->pending->str, 1, writer->pending->len, writer->stream);
        g_string_truncate(writer->pending, 0);
    }
    return put(writer->pending, writer->n_events++ > 0 ? ",\n" : "\n");
}

static void end_event(GString *event, char phase, ClgEventTrack track, ClgTime at)
{
    put_bytes(put(event, ",\"ph\":\""), &phase, 1);
    put_number(event, "\",\"pid\":", track.pid);
    put_number(event, ",\"tid\":", track.tid > 0 ? track.tid : track.pid);
    put_time(event, ",\"ts\":", at);
    put(event, "}");
}

static GString *begin_described(ClgEventWriter *writer, const ClgEventText *text,
                                const ClgEventNumber *numbers)
{
    GString *event = put(begin_event(writer), text);
    for (; numbers != NULL && numbers->name != NULL; numbers++) {
        if (numbers->value == CLG_NO_TIME)
            continue;
        put(event, event->str[event->len - 1] == '{' ? "\"" : ",\"");
        put_number(put(event, numbers->name), "\":", numbers->value);
    }
    return put(event, "}");
}

void clg_events_begin(ClgEventWriter *writer, FILE *stream, const ClgModel *model)
{
    *writer = (ClgEventWriter){stream, model, model->n_processes + model->n_threads,
                               .pending = g_string_new("{\"traceEvents\":[")};
}

void clg_events_end(ClgEventWriter *writer)
{
    fprintf(writer->stream, "%s\n],\"displayTimeUnit\":\"ns\"}\n", writer->pending->str);
    g_string_free(writer->pending, TRUE);
}

void clg_events_name(ClgEventWriter *writer, ClgEventTrack track, const char *name,
                     uint32_t sort_index)
{
    bool process = track.tid == 0;
    JsonBuilder *json =
        clg_event_text_begin(process ? "process_name" : "thread_name", "__metadata");
    clg_json_string(json, "name", name);
    g_autofree ClgEventText *naming = clg_event_text_end(json);
    end_event(begin_described(writer, naming, NULL), 'M', track, 0);

    g_autofree ClgEventText *sorting = clg_event_text_end(
        clg_event_text_begin(process ? "process_sort_index" : "thread_sort_index", "__metadata"));
    const ClgEventNumber order[] = {{"sort_index", sort_index}, {0}};
    end_event(begin_described(writer, sorting, order), 'M', track, 0);
}

ClgEventTrack clg_events_add_track(ClgEventWriter *writer, ClgIndex process, const char *name,
                                   uint32_t sort_index)
{
    ClgEventTrack track = {process + 1, ++writer->last_tid};
    clg_events_name(writer, track, name, sort_index);
    return track;
}

/* Where two pieces of a window join, an end belongs to the first. */
static ClgTime end_of(const ClgEventWriter *writer, ClgSpan span)
{
    int has_length = span.end_ns > span.begin_ns;
    return clg_trace_time(writer->model, span.end_ns - has_length) + has_length;
}

void clg_events_slice(ClgEventWriter *writer, ClgEventTrack track, const ClgEventText *text,
                      ClgSpan span, const ClgEventNumber *numbers)
{
    GString *event = begin_described(writer, text, numbers);
    ClgTime begin_ns = clg_trace_time(writer->model, span.begin_ns);
    put_time(event, ",\"dur\":", end_of(writer, span) - begin_ns);
    end_event(event, 'X', track, begin_ns);
}

void clg_events_free_slice(ClgEventWriter *writer, ClgEventTrack track, const ClgEventText *text,
                           ClgSpan span, const ClgEventNumber *numbers)
{
    writer->last_id++;
    for (int ends = 0; ends <= 1; ends++) {
        GString *event = begin_described(writer, text, ends ? NULL : numbers);
        put_number(event, ",\"id\":", (int64_t)writer->last_id);
        end_event(event, ends ? 'e' : 'b', track,
                  ends ? end_of(writer, span) : clg_trace_time(writer->model, span.begin_ns));
    }
}

void clg_events_counter(ClgEventWriter *writer, ClgEventTrack track, const ClgEventText *text,
                        ClgTime at, const ClgEventNumber *numbers)
{
    end_event(begin_described(writer, text, numbers), 'C', track,
              clg_trace_time(writer->model, at));
}

/* Without "bp":"e" the head of an arrow would go to the next slice, not the enclosing one. */
void clg_events_flow(ClgEventWriter *writer, const char *name, ClgEventTrack from, ClgTime from_ns,
                     ClgEventTrack to, ClgTime to_ns)
{
    writer->last_id++;
    for (int ends = 0; ends <= 1; ends++) {
        GString *event = put(begin_event(writer), "{\"name\":\"");
        put(put(event, name), ends ? "\",\"bp\":\"e" : "");
        put_number(event, "\",\"cat\":\"flow\",\"id\":", (int64_t)writer->last_id);
        end_event(event, ends ? 'f' : 's', ends ? to : from,
                  clg_trace_time(writer->model, ends ? to_ns : from_ns));
    }
}
