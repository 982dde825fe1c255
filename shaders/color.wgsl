// Between display values and amounts of light. Both go on past 1, and each undoes the other.
// CHEAP, declared by the renderer, swaps the sRGB curve for a square, which needs no pow().

fn to_linear(display: vec3f) -> vec3f {
    if CHEAP {
        return display * display;
    }
    return select(pow((display + 0.055) / 1.055, vec3f(2.4)), display / 12.92, display <= vec3f(0.04045));
}

fn to_display(light: vec3f) -> vec3f {
    if CHEAP {
        return sqrt(light);
    }
    return select(1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055, light * 12.92, light <= vec3f(0.0031308));
}

fn peak(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

// The sRGB curve within 0.002, for a target that does its own encoding.
fn nearly_linear(display: vec3f) -> vec3f {
    return display * (display * (display * 0.3053 + 0.6822) + 0.0125);
}

// Lets a little of what is over 1 into every channel, so that any colour burns to white in the end.
fn spill(light: vec3f) -> vec3f {
    return light + 0.035 * max(peak(light) - 1.0, 0.0);
}
