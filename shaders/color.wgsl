// The sRGB transfer function, between display values and linear light. Both directions continue past 1.

fn to_linear(display: vec3f) -> vec3f {
    return select(pow((display + 0.055) / 1.055, vec3f(2.4)), display / 12.92, display <= vec3f(0.04045));
}

fn to_display(light: vec3f) -> vec3f {
    return select(1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055, light * 12.92, light <= vec3f(0.0031308));
}

fn peak(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}
