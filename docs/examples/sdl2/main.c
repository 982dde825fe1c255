/* A torch that follows the mouse, and a blue explosion at each click. From docs/examples, after `scripts/runtime c`:
 *
 *   G=../../target/game
 *   cc sdl2/main.c -o $G/torch -I$G -L$G -lsparkbox -Wl,-rpath,'$ORIGIN' $(sdl2-config --cflags --libs) && $G/torch
 *
 * With the name of a .bmp file, it saves the picture after two seconds' steps and ends. */
#include <SDL.h>
#include <stdio.h>
#include <stdlib.h>

#include "sparkbox.h"

enum { WIDTH = 640, HEIGHT = 480, BLUE = 190, QUADS_AT_ONCE = 16384 };

static void check(const char *error) {
    if (error) {
        fprintf(stderr, "%s\n", error);
        exit(1);
    }
}

static void need(bool has_worked) { check(has_worked ? NULL : SDL_GetError()); }

static SDL_Texture *upload(SDL_Renderer *renderer, sbx_image atlas) {
    SDL_Texture *texture = SDL_CreateTexture(renderer, SDL_PIXELFORMAT_RGBA32, SDL_TEXTUREACCESS_STATIC, atlas.width, atlas.height);
    need(texture && SDL_UpdateTexture(texture, NULL, atlas.pixels, atlas.width * 4) == 0);
    SDL_BlendFactor one = SDL_BLENDFACTOR_ONE, rest = SDL_BLENDFACTOR_ONE_MINUS_SRC_ALPHA;
    SDL_BlendMode premultiplied = SDL_ComposeCustomBlendMode(one, rest, SDL_BLENDOPERATION_ADD, one, rest, SDL_BLENDOPERATION_ADD);
    need(SDL_SetTextureBlendMode(texture, premultiplied) == 0 && SDL_SetTextureScaleMode(texture, SDL_ScaleModeLinear) == 0);
    return texture;
}

/* One list of 16-bit indices serves any number of quads, a part at a time. */
static void draw(SDL_Renderer *renderer, SDL_Texture *texture, const sbx_vertex *vertices, size_t count, const Uint16 *indices) {
    for (size_t first = 0; first < count; first += 4 * QUADS_AT_ONCE) {
        const sbx_vertex *part = vertices + first;
        int quads = SDL_min((count - first) / 4, QUADS_AT_ONCE);
        int stride = sizeof *part;
        need(SDL_RenderGeometryRaw(renderer, texture, part->position, stride, (const SDL_Color *)part->color, stride,
                                   part->uv, stride, 4 * quads, indices, 6 * quads, sizeof *indices) == 0);
    }
}

int main(int argc, char **argv) {
    const char *picture = argc > 1 ? argv[1] : NULL;
    need(SDL_Init(SDL_INIT_VIDEO) == 0);
    SDL_Window *window = SDL_CreateWindow("sparkbox", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, WIDTH, HEIGHT, 0);
    SDL_Renderer *renderer = SDL_CreateRenderer(window, -1, SDL_RENDERER_ACCELERATED | SDL_RENDERER_PRESENTVSYNC);
    need(renderer);
    static Uint16 indices[6 * QUADS_AT_ONCE];
    for (int index = 0; index < 6 * QUADS_AT_ONCE; index++) indices[index] = index / 6 * 4 + (int[]){0, 1, 2, 0, 2, 3}[index % 6];

    sbx_runtime *runtime;
    sbx_effect flames, explosion;
    sbx_handle torch;
    sbx_file file = {.name = "torch.toml"};
    void *bytes = SDL_LoadFile(file.name, &file.size);
    need(bytes);
    file.bytes = bytes;
    check(sbx_new(20000, &runtime));
    check(sbx_add(runtime, &file, 1, &flames));
    SDL_free(bytes);
    check(sbx_add_preset(runtime, "explosion", &explosion));
    /* The first use of a hue bakes sprites, which is best done now. */
    check(sbx_play(runtime, explosion, &(sbx_play_options){.hue = BLUE}, &torch));
    check(sbx_kill(runtime, torch));
    check(sbx_play(runtime, flames, &(sbx_play_options){.flags = SBX_HAS_SEED, .seed = 0}, &torch));

    SDL_Texture *texture = NULL;
    uint32_t uploaded = 0;
    Uint64 then = SDL_GetTicks64();
    for (bool is_open = true; is_open;) {
        for (SDL_Event event; !picture && SDL_PollEvent(&event);) {
            if (event.type == SDL_QUIT) {
                is_open = false;
            } else if (event.type == SDL_MOUSEMOTION) {
                check(sbx_move_to(runtime, torch, event.motion.x - WIDTH / 2, HEIGHT / 2 - event.motion.y, 0));
            } else if (event.type == SDL_MOUSEBUTTONDOWN) {
                sbx_play_options options = {.at = {event.button.x - WIDTH / 2, HEIGHT / 2 - event.button.y}, .hue = BLUE};
                check(sbx_play(runtime, explosion, &options, NULL));
            }
        }
        Uint64 now = SDL_GetTicks64();
        check(sbx_update(runtime, picture ? 2.0 : (now - then) / 1000.0));
        then = now;

        sbx_image atlas;
        check(sbx_atlas(runtime, &atlas));
        if (atlas.revision != uploaded) {
            if (texture) SDL_DestroyTexture(texture);
            texture = upload(renderer, atlas);
            uploaded = atlas.revision;
        }
        const sbx_vertex *vertices;
        size_t count;
        check(sbx_draw(runtime, &(sbx_view){.screen = {WIDTH, HEIGHT}}, &vertices, &count));
        SDL_SetRenderDrawColor(renderer, 0, 0, 0, 255);
        SDL_RenderClear(renderer);
        draw(renderer, texture, vertices, count, indices);

        if (picture) {
            SDL_Surface *shot = SDL_CreateRGBSurfaceWithFormat(0, WIDTH, HEIGHT, 24, SDL_PIXELFORMAT_RGB24);
            need(shot && SDL_RenderReadPixels(renderer, NULL, SDL_PIXELFORMAT_RGB24, shot->pixels, shot->pitch) == 0);
            need(SDL_SaveBMP(shot, picture) == 0);
            is_open = false;
        }
        SDL_RenderPresent(renderer);
    }
    sbx_free(runtime);
    SDL_Quit();
    return 0;
}
