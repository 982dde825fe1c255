/* sparkbox's runtime: particle effects in a game, on the caller's thread. docs/runtime.md is its manual.
 *
 * Each function returns NULL, or a message that says why it changed nothing. Any message, and any pointer that a
 * function hands out, is valid until the next call with that runtime, unless a comment says otherwise.
 * A runtime may be used from any thread, but from only one at a time. The world has y up.
 * The declarations use no macros, so that LuaJIT's ffi.cdef can read them. */
#ifndef SPARKBOX_H
#define SPARKBOX_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#ifdef __cplusplus
extern "C" {
#endif

typedef struct sbx_runtime sbx_runtime;
typedef struct sbx_state sbx_state;
typedef const char *sbx_error;
/* An effect that has been added to one runtime. It is never 0. */
typedef uint32_t sbx_effect;
/* One start of an effect. It is never 0. Once the start has ended, its handle does nothing. */
typedef uint32_t sbx_handle;

/* An effect's file, or an image under the name that the effect gives it. */
typedef struct {
    const char *name;
    const void *bytes;
    size_t size;
} sbx_file;

enum { SBX_HAS_TARGET = 1, SBX_HAS_FLOOR = 2, SBX_HAS_SEED = 4, SBX_ATTACHED = 8 };

/* All zeros play the effect at the origin, as its file says. */
typedef struct {
    float at[3];
    float angle; /* degrees anticlockwise */
    float scale; /* 0 is taken as 1 */
    float target[3];
    float hue;   /* degrees round the colour wheel */
    float floor; /* the height in the world of the emitters' floors */
    uint32_t layer; /* 0 to 31 */
    uint32_t flags;
    uint64_t seed;
} sbx_play_options;

enum { SBX_Y_DOWN = 1 };

/* All zeros leave world units as they are, and show every layer. */
typedef struct {
    float look_at[2];
    float zoom;        /* 0 is taken as 1 */
    float screen[2];   /* with a size, positions count from its top left with y down */
    float perspective; /* the eye's distance; 0 ignores depth */
    float pixel_size;  /* one of the screen's pixels, in the vertices' units; 0 is taken as 1 */
    uint32_t hidden_layers; /* a bit for each */
    uint32_t flags;
} sbx_view;

/* Each four go round a quad, whose triangles are 0, 1, 2 and 0, 2, 3. Blend with ONE, ONE_MINUS_SRC_ALPHA. */
typedef struct {
    float position[2];
    float uv[2];
    uint8_t color[4]; /* premultiplied RGBA. Added light has colour and no alpha */
} sbx_vertex;

/* Upload it again when its revision changes. */
typedef struct {
    const uint8_t *pixels; /* premultiplied RGBA, valid until the next add, reload, play or restore */
    uint32_t width;
    uint32_t height;
    uint32_t revision;
} sbx_image;

enum { SBX_ARRIVED = 1, SBX_IMPACT = 2, SBX_ENDED = 3 };

/* Pass over a kind that you do not know: later releases may have more. */
typedef struct {
    sbx_handle handle;
    uint32_t kind;
    float position[3];
} sbx_event;

/* `capacity` is the most particles and segments of ribbons. */
sbx_error sbx_new(uint32_t capacity, sbx_runtime **runtime);
/* NULL is ignored. */
void sbx_free(sbx_runtime *runtime);

/* The first of the `files` is the effect, and the rest are its images. None is needed after the call. */
sbx_error sbx_add(sbx_runtime *runtime, const sbx_file *files, size_t count, sbx_effect *effect);
sbx_error sbx_add_preset(sbx_runtime *runtime, const char *name, sbx_effect *effect);
sbx_error sbx_reload(sbx_runtime *runtime, sbx_effect effect, const sbx_file *files, size_t count);
/* Each of the `count` segments is four floats: x and y of one end, and of the other. */
sbx_error sbx_set_walls(sbx_runtime *runtime, const float *segments, size_t count, float thickness);

/* `handle` may be NULL. */
sbx_error sbx_play(sbx_runtime *runtime, sbx_effect effect, const sbx_play_options *options, sbx_handle *handle);
sbx_error sbx_move_to(sbx_runtime *runtime, sbx_handle handle, float x, float y, float z);
sbx_error sbx_turn_to(sbx_runtime *runtime, sbx_handle handle, float degrees);
sbx_error sbx_set_target(sbx_runtime *runtime, sbx_handle handle, float x, float y, float z);
/* `stop` ends its births, and `kill` its particles too. */
sbx_error sbx_stop(sbx_runtime *runtime, sbx_handle handle);
sbx_error sbx_kill(sbx_runtime *runtime, sbx_handle handle);
sbx_error sbx_is_alive(sbx_runtime *runtime, sbx_handle handle, bool *is_alive);
sbx_error sbx_live(sbx_runtime *runtime, size_t *particles);

sbx_error sbx_update(sbx_runtime *runtime, double seconds);
/* Those of the last update. They are valid until the next update or restore. */
sbx_error sbx_events(sbx_runtime *runtime, const sbx_event **events, size_t *count);
/* The vertices are valid until the next draw. */
sbx_error sbx_draw(sbx_runtime *runtime, const sbx_view *view, const sbx_vertex **vertices, size_t *count);
sbx_error sbx_atlas(sbx_runtime *runtime, sbx_image *atlas);

/* Saves into `*state`, and makes one first if that is NULL. */
sbx_error sbx_save(sbx_runtime *runtime, sbx_state **state);
sbx_error sbx_restore(sbx_runtime *runtime, const sbx_state *state);
/* NULL is ignored. */
void sbx_free_state(sbx_state *state);
/* A digest of every particle, which is the same on every machine. */
sbx_error sbx_hash(sbx_runtime *runtime, uint64_t *hash);

#ifdef __cplusplus
}
#endif
#endif
