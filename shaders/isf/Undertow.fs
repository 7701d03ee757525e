/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Carries the picture's light away on a slow current, and lets it cool as it goes.",
  "CREDIT": "Afterimage",
  "CATEGORIES": ["Feedback"],
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "linger", "TYPE": "float", "LABEL": "Seconds in which a trail halves", "DEFAULT": 1.2, "MIN": 0.05, "MAX": 8 },
    { "NAME": "current", "TYPE": "float", "LABEL": "Picture heights a second", "DEFAULT": 0.12, "MIN": 0, "MAX": 0.6 },
    { "NAME": "eddies", "TYPE": "float", "LABEL": "How small the eddies are", "DEFAULT": 6, "MIN": 1, "MAX": 20 },
    { "NAME": "cool", "TYPE": "color", "LABEL": "The colour that lasts longest", "DEFAULT": [0.15, 0.55, 1, 1] },
    { "NAME": "wipe", "TYPE": "event", "LABEL": "Empties the trails" }
  ],
  "PASSES": [{ "TARGET": "trails", "PERSISTENT": true, "FLOAT": true }]
}*/

// The curl of three travelling waves: a divergence-free velocity field, so light does not pile up.
vec2 flow(vec2 at) {
    vec2 velocity = vec2(0.0);
    for (int wave = 0; wave < 3; wave++) {
        float angle = 2.4 * float(wave) + 0.3;
        vec2 direction = vec2(cos(angle), sin(angle));
        float phase = dot(at, direction) * eddies * (1.0 + 0.5 * float(wave)) + TIME * (0.3 + 0.2 * float(wave));
        velocity += vec2(-direction.y, direction.x) * cos(phase);
    }
    return velocity;
}

void main() {
    vec2 aspect = vec2(RENDERSIZE.x / RENDERSIZE.y, 1.0);
    vec2 displacement = flow((isf_FragNormCoord - 0.5) * aspect) * current * TIMEDELTA / aspect;
    vec3 decay = exp2(-abs(TIMEDELTA) / linger * (3.0 - 2.0 * cool.rgb));
    vec3 history = wipe ? vec3(0.0) : IMG_NORM_PIXEL(trails, isf_FragNormCoord - displacement).rgb * decay;
    vec4 incoming = IMG_THIS_PIXEL(inputImage);
    gl_FragColor = vec4(max(history, incoming.rgb * incoming.a), 1.0);
}
