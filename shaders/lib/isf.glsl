// Built-in functions and variables for ISF shaders. The first row of each image is at the bottom, as in OpenGL.

int isf_pass = isf_pass_constant;

#ifdef ISF_VERTEX

// The vertices of a fullscreen quad, drawn as a triangle strip.
vec2 isf_FragNormCoord = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);

vec4 ftransform() {
    return vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0 - 1.0, 0.0, 1.0);
}

void isf_vertShaderInit() {
    gl_Position = ftransform();
}

// Clip-space depth runs from -w to w in OpenGL, and from 0 to w in wgpu.
void isf_finish() {
    gl_Position.z = 0.5 * (gl_Position.z + gl_Position.w);
}

#else

layout(location = 0) out vec4 isf_output;
vec2 isf_FragNormCoord = isf_varying0.xy;
vec4 isf_colors[1];
// A writable copy of `gl_FragCoord`, because some drivers let shaders assign to it.
vec4 isf_pixel = gl_FragCoord;

// Writes the output. NaN becomes 0, since it would stay in a persistent target for ever. Infinity is clamped and keeps
// its sign, as it would on a screen.
void isf_finish(vec4 color, bool is_float) {
    bvec4 not_a_number = greaterThan(floatBitsToUint(color) & 0x7fffffffu, uvec4(0x7f800000u));
    isf_output = clamp(mix(color, vec4(0.0), not_a_number), is_float ? -3e38 : 0.0, is_float ? 3e38 : 1.0);
}

#endif

// Replaces `gl_TexCoord`.
vec4 isf_places[1] = vec4[](vec4(isf_FragNormCoord, 0.0, 1.0));

// GLSL's `normalize` also accepts a scalar, but wgpu's accepts only vectors.
float isf_normalize(float value) { return sign(value); }
vec2 isf_normalize(vec2 value) { return normalize(value); }
vec3 isf_normalize(vec3 value) { return normalize(value); }
vec4 isf_normalize(vec4 value) { return normalize(value); }

ivec2 isf_textureSize(texture2D image, int level) {
    return textureSize(sampler2D(image, isf_sampler), 0);
}

vec4 isf_texelFetch(texture2D image, ivec2 texel, int level) {
    return texelFetch(sampler2D(image, isf_sampler), texel, 0);
}

vec2 IMG_SIZE(texture2D image) {
    return vec2(isf_textureSize(image, 0));
}

vec4 isf_sample(texture2D image, vec2 uv) {
    return textureLod(sampler2D(image, isf_sampler), uv, 0.0);
}

// Samples a cube map whose faces are stored side by side: +x, -x, +y, -y, +z, -z.
vec4 isf_sample(texture2D faces, vec3 direction) {
    vec3 size = abs(direction);
    vec3 side = step(0.0, direction) * 2.0 - 1.0;
    vec3 face = vec3(side.z * direction.x, -direction.y, 0.0) / max(size.z, 1e-20) + vec3(0.0, 0.0, 4.5 - 0.5 * side.z);
    if (size.x > size.y && size.x > size.z) {
        face = vec3(vec2(-side.x * direction.z, -direction.y) / size.x, 0.5 - 0.5 * side.x);
    } else if (size.y > size.z) {
        face = vec3(vec2(direction.x, side.y * direction.z) / size.y, 2.5 - 0.5 * side.y);
    }
    float margin = 0.5 / IMG_SIZE(faces).y;
    vec2 uv = clamp(0.5 + 0.5 * face.xy, margin, 1.0 - margin);
    return isf_sample(faces, vec2((face.z + uv.x) / 6.0, 1.0 - uv.y));
}

vec4 isf_sample(texture2D image, vec2 uv, float level) { return isf_sample(image, uv); }
vec4 isf_sample(texture2D image, vec2 uv, vec2 gradient_x, vec2 gradient_y) { return isf_sample(image, uv); }
vec4 isf_sample(texture2D faces, vec3 direction, float level) { return isf_sample(faces, direction); }
vec4 isf_sample(texture2D faces, vec3 direction, vec3 gradient_x, vec3 gradient_y) {
    return isf_sample(faces, direction);
}

vec4 IMG_NORM_PIXEL(texture2D image, vec2 uv) { return isf_sample(image, uv); }
vec4 IMG_NORM_PIXEL(texture2D image, vec2 uv, float bias) { return isf_sample(image, uv); }
vec4 IMG_PIXEL(texture2D image, vec2 pixel) { return isf_sample(image, pixel / IMG_SIZE(image)); }
vec4 IMG_PIXEL(texture2D image, vec2 pixel, float bias) { return IMG_PIXEL(image, pixel); }
vec4 IMG_THIS_NORM_PIXEL(texture2D image) { return isf_sample(image, isf_FragNormCoord); }
vec4 IMG_THIS_PIXEL(texture2D image) { return isf_sample(image, isf_FragNormCoord); }
