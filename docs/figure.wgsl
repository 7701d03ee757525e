/*
version: 1
description: A singer who dances on a dark stage, in a loop of 8 s. She stands in for a camera in the manual's pictures.
phases:
  loop_time: { speed: 0.125 }
*/

// She is a ray-marched distance field, measured in metres from the floor, with z toward the viewer.
const VIEW_HEIGHT = 1.36;
const VIEW_CENTRE = 1.36;

// A part of the body: its position, and its roll and yaw as unit vectors.
struct Part { centre: vec3f, roll: vec2f, yaw: vec2f }

struct Pose {
    hips: Part,
    chest: Part,
    head: Part,
    // The elbow and wrist of the arm that waves, the direction of its hand, and the arm that holds the microphone.
    elbow: vec3f,
    wrist: vec3f,
    hand: vec2f,
    bent_elbow: vec3f,
    fist: vec3f,
    // How far the skirt and the hair lag behind the body, and how wide the mouth is open.
    swing: f32,
    voice: f32,
}

var<private> pose: Pose;

fn inside(part: Part, point: vec3f) -> vec3f {
    let offset = point - part.centre;
    let rolled = turn(offset.xy, part.roll * vec2f(1.0, -1.0));
    let yawed = turn(vec2f(rolled.x, offset.z), part.yaw * vec2f(1.0, -1.0));
    return vec3f(yawed.x, rolled.y, yawed.y);
}

fn attached(part: Part, local: vec3f) -> vec3f {
    let yawed = turn(local.xz, part.yaw);
    return part.centre + vec3f(turn(vec2f(yawed.x, local.y), part.roll), yawed.y);
}

// Every rate is a whole multiple of `time`, an angle, so that the dance loops.
fn dance(time: f32) {
    let sway = sin(4.0 * time);
    let facing = 0.3 * sin(2.0 * time + 2.0);
    let centre = vec3f(0.3 * sin(time + 1.1) + 0.07 * sway, 1.0 + 0.014 * cos(8.0 * time), 0.0);
    pose.hips = Part(centre, heading(0.13 * sway), heading(facing + 0.15 * cos(4.0 * time)));
    let lean = 0.17 * sin(4.0 * time - 0.5);
    pose.chest = Part(centre + vec3f(-0.22 * lean, 0.31, 0.0), heading(-0.6 * lean), heading(facing));
    pose.head = Part(attached(pose.chest, vec3f(0.0, 0.295, 0.02)), heading(0.06 - 0.17 * sin(4.0 * time - 1.1)),
        heading(0.6 * facing + 0.15));

    let lift = 0.25 + 0.75 * sin(2.0 * time - 2.0) + 0.15 * sway;
    let forearm = lift + 0.6 + 0.45 * sin(4.0 * time - 1.0);
    pose.elbow = attached(pose.chest, vec3f(0.165, 0.1, 0.0)) + vec3f(0.25 * heading(lift - 0.15), 0.02);
    pose.wrist = pose.elbow + vec3f(0.215 * heading(forearm), 0.04);
    pose.hand = heading(forearm - 0.15 + 0.4 * sin(4.0 * time - 2.0));
    pose.bent_elbow = attached(pose.chest, vec3f(-0.3, -0.07 + 0.03 * sway, 0.14));
    pose.fist = attached(pose.head, vec3f(-0.085, -0.14, 0.18));
    pose.swing = sin(4.0 * time - 1.2);
    pose.voice = 0.55 + 0.45 * sin(7.0 * time) * sin(3.0 * time);
}

fn merge(a: f32, b: f32, reach: f32) -> f32 {
    let overlap = max(reach - abs(a - b), 0.0);
    return min(a, b) - overlap * overlap / (4.0 * reach);
}

fn egg(point: vec3f, radii: vec3f) -> f32 {
    let scaled = length(point / radii);
    return scaled * (scaled - 1.0) / max(length(point / (radii * radii)), 1e-6);
}

// A limb, with its radius at the start, in the middle and at the end.
fn limb(point: vec3f, start: vec3f, end: vec3f, radii: vec3f) -> f32 {
    let bone = end - start;
    let along = saturate(dot(point - start, bone) / dot(bone, bone));
    let halves = mix(radii.xy, radii.yz, along);
    return distance(point, start + bone * along) - mix(halves.x, halves.y, along);
}

fn arms(point: vec3f) -> f32 {
    let upper = vec3f(0.045, 0.043, 0.029);
    let lower = vec3f(0.03, 0.038, 0.019);
    let waving = min(limb(point, attached(pose.chest, vec3f(0.16, 0.095, 0.0)), pose.elbow, upper),
        limb(point, pose.elbow, pose.wrist, lower));
    let holding = min(limb(point, attached(pose.chest, vec3f(-0.16, 0.095, 0.0)), pose.bent_elbow, upper),
        limb(point, pose.bent_elbow, pose.fist - vec3f(0.03, 0.035, 0.0), lower));
    let local = inside(Part(pose.wrist, pose.hand, vec2f(1.0, 0.0)), point) * 1.1;
    // Two mirrored fingers make four.
    let mirrored = vec3f(local.x, abs(local.y), local.z);
    let slim = vec3f(0.0095, 0.009, 0.007);
    let fingers = min(min(limb(mirrored, vec3f(0.07, 0.008, 0.0), vec3f(0.165, 0.014, 0.015), slim),
        limb(mirrored, vec3f(0.07, 0.022, 0.0), vec3f(0.148, 0.043, 0.015), slim)),
        limb(local, vec3f(0.03, 0.018, 0.005), vec3f(0.085, 0.066, 0.02), slim * 1.2));
    let open_hand = merge(egg(local - vec3f(0.05, 0.0, 0.0), vec3f(0.05, 0.034, 0.017)), fingers, 0.01);
    return merge(min(waving, holding), min(open_hand, egg(point - pose.fist, vec3f(0.037, 0.04, 0.034))), 0.018);
}

// The distances to her skin, her dress, her hair and the microphone.
fn surfaces(point: vec3f) -> vec4f {
    let chest = inside(pose.chest, point);
    let paired = vec3f(abs(chest.x), chest.yz);
    let hips = inside(pose.hips, point);
    let head = inside(pose.head, point);

    let ribs = merge(egg(chest + vec3f(0.0, 0.02, 0.0), vec3f(0.135, 0.18, 0.09)),
        egg(paired - vec3f(0.058, -0.015, 0.052), vec3f(0.06)), 0.03);
    let trunk = merge(ribs, egg(hips, vec3f(0.155, 0.16, 0.105)), 0.07);
    let shoulders = limb(paired, vec3f(0.0, 0.125, -0.015), vec3f(0.155, 0.1, 0.0), vec3f(0.045, 0.035, 0.036));
    let neck = limb(point, attached(pose.chest, vec3f(0.0, 0.12, -0.005)), pose.head.centre - vec3f(0.0, 0.0, 0.015),
        vec3f(0.043, 0.036, 0.043));
    let skull = merge(egg(head - vec3f(0.0, 0.015, 0.0), vec3f(0.073, 0.09, 0.088)),
        egg(head - vec3f(0.0, -0.05, 0.03), vec3f(0.047, 0.056, 0.053)), 0.03);
    let nose = limb(head, vec3f(0.0, 0.005, 0.08), vec3f(0.0, -0.027, 0.094), vec3f(0.004, 0.006, 0.01));
    let body = merge(merge(trunk, merge(shoulders, neck, 0.025), 0.03), arms(point), 0.02);
    let skin = merge(body, merge(skull, nose, 0.012), 0.008);

    let drop = max(0.1 - hips.y, 0.0);
    let swung = vec2f(hips.x - 0.45 * pose.swing * drop * drop, hips.z * 1.35);
    let pleats = sin(15.0 * angle_of(swung) + 5.0 * pose.swing * drop);
    let skirt = max(0.75 * (length(swung) - 0.115 - drop * (0.42 + 0.035 * pleats)), hips.y - 0.1);
    let neckline = chest.y - 0.025 - 0.035 * sin(min(paired.x * 22.0, 2.6));
    let dress = max(merge(trunk - 0.005, skirt, 0.02), neckline);

    // A bob with a slanting fringe: a bell, with the face cut out of it.
    let fall = max(0.04 - head.y, 0.0);
    let blown = head - vec3f(1.3 * pose.swing * fall * fall, 0.0, -0.012);
    let bell = limb(blown, vec3f(0.0, 0.03, 0.0), vec3f(0.0, -0.07, -0.015), vec3f(0.095, 0.104, 0.108))
        + 0.0012 * sin(26.0 * angle_of(blown.xz));
    let opening = -merge(-(abs(head.x) - 0.06), merge(0.05 + 0.3 * head.x - head.y, head.z, 0.01), 0.03);
    let hair = -merge(merge(-bell, head.y + 0.115, 0.03), opening, 0.012);

    let grille = attached(pose.head, vec3f(-0.035, -0.085, 0.14));
    let microphone = min(distance(point, grille) - 0.023,
        limb(point, grille, mix(grille, pose.fist, 1.9), vec3f(0.016, 0.014, 0.011)));
    return vec4f(skin, dress, hair, microphone);
}

fn nearest(point: vec3f) -> f32 {
    let all_four = surfaces(point);
    return min(min(all_four.x, all_four.y), min(all_four.z, all_four.w));
}

fn oval(at: vec2f, radii: vec2f) -> f32 {
    return 1.0 - smoothstep(0.7, 1.25, length(at / radii));
}

// Skin, with closed eyes, brows and an open mouth painted on the face.
fn complexion(point: vec3f) -> vec3f {
    let head = inside(pose.head, point);
    let face = vec2f(abs(head.x), head.y);
    let eye = face - vec2f(0.031, 0.002);
    let skin = vec3f(0.66, 0.36, 0.24);
    var paint = mix(skin, vec3f(0.7, 0.24, 0.2), 0.5 * oval(face - vec2f(0.044, -0.03), vec2f(0.02)));
    paint = mix(paint, vec3f(0.3, 0.14, 0.2), 0.7 * oval(eye - vec2f(0.0, 0.005), vec2f(0.018, 0.009)));
    paint = mix(paint, vec3f(0.04, 0.02, 0.02),
        oval(eye - vec2f(0.0, 18.0 * eye.x * eye.x - 0.003), vec2f(0.018, 0.003)));
    paint = mix(paint, vec3f(0.18, 0.08, 0.04),
        oval(eye - vec2f(0.0, 0.021 - 12.0 * eye.x * eye.x), vec2f(0.02, 0.0026)));
    let mouth = face - vec2f(0.0, -0.06);
    paint = mix(paint, vec3f(0.6, 0.03, 0.05), oval(mouth, vec2f(0.021, 0.009 + 0.007 * pose.voice)));
    paint = mix(paint, vec3f(0.08, 0.01, 0.015), oval(mouth, vec2f(0.014, 0.001 + 0.007 * pose.voice)));
    return select(skin, paint, (head.z > 0.03) & (length(head) < 0.125));
}

// Red sequins, with a gold belt and gold chevrons. Alpha is the gloss.
fn cloth(point: vec3f) -> vec4f {
    let hips = inside(pose.hips, point);
    let sequin = random(seed_of(vec2i(floor(hips.xy * 130.0))));
    let belt = 1.0 - smoothstep(0.016, 0.02, abs(hips.y - 0.125));
    let chevrons = smoothstep(0.75, 0.85, sin(62.0 * (hips.y - 0.55 * abs(hips.x)))) * step(hips.y, -0.08);
    let dye = mix(vec3f(0.78, 0.05, 0.07), vec3f(0.9, 0.6, 0.2), max(belt, chevrons));
    return vec4f(dye * (0.85 + 0.3 * sequin), 0.08 + 1.2 * pow(sequin, 8.0));
}

fn shade(point: vec3f) -> vec3f {
    let all_four = surfaces(point);
    let here = min(min(all_four.x, all_four.y), min(all_four.z, all_four.w));
    var slope = vec3f();
    for (var axis = 0; axis < 3; axis++) {
        var nudge = vec3f();
        nudge[axis] = 0.001;
        slope[axis] = nearest(point + nudge) - here;
    }
    let normal = normalize(slope + 1e-9);
    let strands = sin(70.0 * angle_of(inside(pose.head, point).xy - vec2f(0.02, 0.14)));
    var material = vec4f(complexion(point), 0.12);
    material = select(material, cloth(point), here == all_four.y);
    material = select(material, vec4f(vec3f(0.8, 0.56, 0.27) * (0.88 + 0.12 * strands), 0.35), here == all_four.z);
    material = select(material, vec4f(0.2, 0.21, 0.24, 1.0), here == all_four.w);

    // A warm key light with a short soft shadow, a cool fill, and a blue and a pink light from behind.
    let key = normalize(vec3f(0.45, 0.5, 0.75));
    var lit = 1.0;
    for (var reach = 0.02; reach < 0.2; reach *= 2.0) {
        lit = min(lit, saturate(0.35 + 2.0 * nearest(point + normal * 0.004 + key * reach) / reach));
    }
    let diffuse = vec3f(1.0, 0.9, 0.8) * saturate(0.9 * dot(normal, key) + 0.1) * lit + vec3f(0.15, 0.17, 0.26);
    let gleam = pow(saturate(dot(normal, normalize(key + vec3f(0.0, 0.0, 1.0)))), 24.0) * material.a * lit;
    let rims = vec3f(0.1, 0.45, 1.0) * pow(saturate(dot(normal, vec3f(-0.92, 0.3, -0.25))), 2.0)
        + vec3f(0.7, 0.2, 0.45) * pow(saturate(dot(normal, vec3f(0.9, 0.15, -0.4))), 2.0);
    return material.rgb * diffuse + gleam + rims * 0.8;
}

fn draw(at: vec2f) -> vec4f {
    dance(TAU * params.loop_time);
    // The stage is darker than the threshold of any luma key.
    let stage = vec3f(0.002, 0.002, 0.005) * saturate(1.2 - length(at));
    let pixel = canvas.pixel * VIEW_HEIGHT;
    var point = vec3f(at * VIEW_HEIGHT + vec2f(0.0, VIEW_CENTRE), 0.35);
    // The ray's closest approach antialiases the outline.
    var closest = vec4f(point, 1.0);
    for (var n = 0; n < 48 && point.z > -0.2 && closest.w > 0.1 * pixel; n++) {
        let gap = nearest(point);
        closest = select(closest, vec4f(point, gap), gap < closest.w);
        point.z -= gap;
    }
    if closest.w > pixel {
        return vec4f(stage, 1.0);
    }
    return vec4f(mix(stage, shade(closest.xyz), saturate(1.1 - 1.1 * closest.w / pixel)), 1.0);
}
