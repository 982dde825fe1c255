-- A torch that follows the mouse, and a blue explosion at each click. From docs/examples, after `scripts/runtime c`:
--
--   love love
--
-- With the name of a .png file after that, it saves the picture after two seconds' steps and ends.
local ffi = require "ffi"

local GAME, WIDTH, HEIGHT, BLUE = "../../target/game/", 640, 480, 190
local FORMAT = { { "VertexPosition", "float", 2 }, { "VertexTexCoord", "float", 2 }, { "VertexColor", "byte", 4 } }

local function read(path)
    local file = assert(io.open(path, "rb"))
    local bytes = file:read "*a"
    file:close()
    return bytes
end

ffi.cdef(read(GAME .. "sparkbox.h"):match 'extern "C" {%s*#endif(.-)#ifdef')
local sbx = ffi.load(GAME .. ({ Windows = "sparkbox.dll", OSX = "libsparkbox.dylib", Linux = "libsparkbox.so" })[ffi.os])

local function check(message)
    if message ~= nil then error(ffi.string(message), 2) end
end

local picture, runtime, explosion, torch, texture, uploaded, mesh, bytes
local word, atlas = ffi.new "uint32_t[1]", ffi.new "sbx_image"
local vertices, count = ffi.new "const sbx_vertex *[1]", ffi.new "size_t[1]"
local view = ffi.new("sbx_view", { screen = { WIDTH, HEIGHT } })

function love.load(arguments)
    picture = arguments[1]
    love.window.setMode(WIDTH, HEIGHT)
    local made = ffi.new "sbx_runtime *[1]"
    check(sbx.sbx_new(20000, made))
    runtime = ffi.gc(made[0], sbx.sbx_free)
    local text = read "torch.toml"
    check(sbx.sbx_add(runtime, ffi.new("sbx_file", "torch.toml", text, #text), 1, word))
    check(sbx.sbx_play(runtime, word[0], ffi.new("sbx_play_options", { flags = sbx.SBX_HAS_SEED, seed = 0 }), word))
    torch = word[0]
    check(sbx.sbx_add_preset(runtime, "explosion", word))
    explosion = word[0]
    -- The first use of a hue bakes sprites, which is best done now.
    check(sbx.sbx_play(runtime, explosion, ffi.new("sbx_play_options", { hue = BLUE }), word))
    check(sbx.sbx_kill(runtime, word[0]))
end

function love.mousemoved(x, y)
    if not picture then check(sbx.sbx_move_to(runtime, torch, x - WIDTH / 2, HEIGHT / 2 - y, 0)) end
end

function love.mousepressed(x, y)
    check(sbx.sbx_play(runtime, explosion, ffi.new("sbx_play_options", { at = { x - WIDTH / 2, HEIGHT / 2 - y, 0 }, hue = BLUE }), nil))
end

function love.update(seconds)
    check(sbx.sbx_update(runtime, picture and 2 or seconds))
end

local function make_mesh(quads)
    mesh = love.graphics.newMesh(FORMAT, 4 * quads, "triangles", "stream")
    bytes = love.data.newByteData(4 * quads * ffi.sizeof "sbx_vertex")
    local map = {}
    for first = 1, 4 * quads, 4 do
        for _, corner in ipairs { 0, 1, 2, 0, 2, 3 } do map[#map + 1] = first + corner end
    end
    mesh:setVertexMap(map)
end

function love.draw()
    check(sbx.sbx_atlas(runtime, atlas))
    if atlas.revision ~= uploaded then
        local pixels = ffi.string(atlas.pixels, atlas.width * atlas.height * 4)
        texture = love.graphics.newImage(love.image.newImageData(atlas.width, atlas.height, "rgba8", pixels))
        uploaded = atlas.revision
    end
    check(sbx.sbx_draw(runtime, view, vertices, count))
    local quads = tonumber(count[0]) / 4
    if quads > 0 then
        if not mesh or mesh:getVertexCount() < 4 * quads then make_mesh(2 * quads) end
        ffi.copy(bytes:getFFIPointer(), vertices[0], count[0] * ffi.sizeof "sbx_vertex")
        mesh:setVertices(bytes, 1, 4 * quads)
        mesh:setDrawRange(1, 6 * quads)
        mesh:setTexture(texture)
        love.graphics.setBlendMode("alpha", "premultiplied")
        love.graphics.draw(mesh)
    end
    if picture then
        love.graphics.captureScreenshot(function(shot)
            local file = assert(io.open(picture, "wb"))
            file:write(shot:encode("png"):getString())
            file:close()
            love.event.quit()
        end)
    end
end
