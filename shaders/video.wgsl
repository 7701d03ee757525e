/*
version: 1
description: Plays a looping video clip or a stream. Needs FFmpeg.
group: Sources
placed: true
params:
  file: { type: video, help: "Any file that FFmpeg can decode, or the URL of a stream." }
  speed: { default: 1, range: [0, 8], unit: times, help: Multiplies the clip's speed. }
  beats: { default: 0, range: [0, 256], smooth: false, help: "Syncs the clip to the tempo, so that one loop takes this many beats. 0 uses the clip's own length." }
  restart: { type: trigger, help: Restarts the clip from its first frame. }
clip: { speed: speed, beats: beats, restart: restart }
*/

fn draw(at: vec2f) -> vec4f {
    return placed(file_texture, at);
}
