/*
version: 1
description: Plays a video clip, a bank of clips or a stream. Needs FFmpeg.
group: Sources
placed: true
bank: true
params:
  file: { type: video, help: "Any file that FFmpeg can decode, an image sequence, a folder or a list of those, or the URL of a stream." }
  speed: { default: 1, range: [-8, 8], knob_from_zero: true, unit: times, help: "Multiplies the clip's speed. Below 0 it runs backward. A knob covers 0 to 8, unless its mapping has a `range`." }
  beats: { default: 0, range: [0, 256], smooth: false, help: "Syncs the clip to the tempo, so that one pass takes this many beats. 0 uses the clip's own length." }
  restart: { type: trigger, help: Restarts the clip from its first frame. }
clip: { speed: speed, beats: beats, restart: restart }
*/

fn draw(at: vec2f) -> vec4f {
    let light = placed(file_texture, at);
    if params.arrival < 1.0 {
        return mix(placed(outgoing_texture, at), light, params.arrival);
    }
    return light;
}
