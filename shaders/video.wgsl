/*
version: 1
description: Plays a clip in a loop, or a stream. It needs FFmpeg.
group: Sources
placed: true
params:
  file: { type: video, help: "Whatever FFmpeg decodes, or the URL of a stream." }
  speed: { default: 1, range: [0, 8], unit: times, help: Multiplies the clip's speed. }
  beats: { default: 0, range: [0, 256], smooth: false, help: "The beats that one turn of the clip takes, or 0 for its own length." }
  restart: { type: trigger, help: Goes back to the first frame. }
clip: { speed: speed, beats: beats, restart: restart }
*/

fn draw(at: vec2f) -> vec4f {
    return placed(file_texture, at);
}
