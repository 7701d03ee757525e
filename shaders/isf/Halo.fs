/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Rings of light that sway in silence and swell with the sound, the lowest notes innermost.",
  "CREDIT": "Afterimage",
  "CATEGORIES": ["Generator", "Audio Visualizer"],
  "INPUTS": [
    { "NAME": "sound", "TYPE": "audioFFT", "MAX": 128 },
    { "NAME": "rings", "TYPE": "long", "LABEL": "How many rings", "VALUES": [3, 5, 8], "LABELS": ["few", "some", "many"], "DEFAULT": 5 },
    { "NAME": "size", "TYPE": "float", "LABEL": "The outer radius, in picture heights", "DEFAULT": 0.36, "MIN": 0.05, "MAX": 0.8 },
    { "NAME": "centre", "TYPE": "point2D", "LABEL": "Where they lie", "DEFAULT": [0.5, 0.5], "MIN": [0, 0], "MAX": [1, 1] },
    { "NAME": "inner", "TYPE": "color", "LABEL": "The first ring", "DEFAULT": [1, 0.45, 0.15, 1] },
    { "NAME": "outer", "TYPE": "color", "LABEL": "The last ring", "DEFAULT": [0.3, 0.6, 1, 1] }
  ]
}*/

void main() {
    vec2 at = (gl_FragCoord.xy - centre * RENDERSIZE) / RENDERSIZE.y;
    float angle = atan(at.y, at.x + 1e-9);
    float pixel = 1.0 / RENDERSIZE.y;
    gl_FragColor = vec4(0.0);
    for (int ring = 0; ring < rings; ring++) {
        float position = float(ring) / float(rings - 1);
        float loudness = IMG_NORM_PIXEL(sound, vec2(0.12 * position * position, 0.5)).r;
        float sway = (0.025 + 0.08 * loudness) * sin(angle * float(3 + ring) + TIME * (1.0 - 2.0 * mod(float(ring), 2.0)));
        float ring_distance = abs(length(at) - size * (0.3 + 0.7 * position) * (1.0 + sway));
        float alpha = 1.0 - smoothstep(-pixel, pixel, ring_distance - 0.0015 - 0.005 * loudness);
        if (alpha > gl_FragColor.a) {
            gl_FragColor = vec4(mix(inner.rgb, outer.rgb, position), alpha);
        }
    }
}
