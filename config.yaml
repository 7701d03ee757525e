# Settings for the venue and your rig. Afterimage reads config.yaml from the working folder, or the file given
# with --config. Every key is optional, and command-line flags override them. To use a setting, remove its "# ".
# A running show reloads this file when you save it.
version: 1

output:
  # A monitor number, or part of a monitor name, from `afterimage devices`. The default is the primary monitor.
  # monitor: 2
  # fullscreen: true
  # The canvas size. The window scales and letterboxes the canvas. The default is the monitor's size.
  # size: 1920x1080
  # The flash guard reduces flashing that can cause seizures.
  # flash_guard: true
  # The governor lowers the canvas resolution while the GPU cannot keep up.
  # governor: false
  # For rear projection, a mirror or a projector on its side.
  # Flip is `horizontal`, `vertical` or `both`. Rotation is 90, 180 or 270 degrees counter-clockwise.
  # flip: horizontal
  # rotate: 90
  # Corner pinning: the picture's corners in the window, clockwise from the top left. Press P for a test pattern.
  # corners: [[0.05, 0], [1, 0], [1, 1], [0, 1]]
  # The part of the canvas that the window shows: left, top, width and height, from 0 to 1.
  # region: [0, 0, 0.5, 1]
  # Extra windows, each with its own monitor, fullscreen, flip, rotate, corners and region.
  # windows:
  #   - { monitor: 3, region: [0.5, 0, 0.5, 1] }

osc:
  # The UDP address to listen on, or `off`. "0.0.0.0:9000" allows a tablet, and anyone else on the network.
  # listen: "127.0.0.1:9000"
  # OSC feedback: where to send changed values and signals, and how many times a second.
  # send: ["127.0.0.1:9002"]
  # rate: 30
  # Only this computer and the listed senders may control the show, use MIDI learn, save and record.
  # Without a list, any sender may control the show, but only this computer may learn, save and record.
  # senders: [192.168.1.20]
  # OSC mappings for all setlists. If a setlist maps the same address, the setlist wins.
  # mappings:
  #   - { address: /1/fader1, to: /master/trails }

http:
  # The address of the control page and OSCQuery, or `off`.
  # With "0.0.0.0:9001", a tablet can connect using the link shown in the log.
  # Without the token in that link, OSCQuery accepts commands only from clients that may use OSC.
  # listen: "127.0.0.1:9001"

audio:
  # The audio input: `default`, `off`, part of a name from `afterimage devices`, or an audio file to play.
  # input: default
  # The input channels to mix, counted from 1. The default is all. A mixing desk feed is often on 3 and 4.
  # channels: [3, 4]
  # Input trim and noise gate, in decibels. Audio below the gate counts as silence.
  # gain: 0
  # gate: -60
  # Latency compensation: `bpm: auto` moves the beat this many seconds earlier. Raise it if the picture looks late.
  # latency: 0

midi:
  # The ports to listen to: `all`, `off`, or parts of names from `afterimage devices`, like [nanoKONTROL2, APC].
  # ports: all
  # Controllers with an embedded profile are recognised by their port name, unless this is `off`.
  # A profile named here, embedded or your own file, applies to every port.
  # profile: nanokontrol2
  # MIDI mappings for all setlists. If a setlist maps the same control, the setlist wins.
  # mappings:
  #   - { cc: 7, to: /master/brightness }
  #   - { cc: 23, to: /fx/decay/half_life, range: [0.05, 4] }
  #   - { cc: 45, to: /master/blackout, mode: toggle }

cameras:
  # Camera names for use in setlists. The first entry is also `default`. Run `afterimage devices` to list cameras.
  # stage: /dev/video0
  # crowd: { device: Cam Link, size: 1280x720, fps: 60 }

clips:
  # The most memory, in MiB, for decoded frames. A loop that fits plays from memory.
  # memory: 1024

record:
  # The folder for recordings started without --record. The default is your videos folder, or else the working folder.
  # folder: ~/Videos
  # The file type: `mkv`, `mp4`, `mov` or `webm`.
  # format: mkv
  # fps: 30
  # Extra FFmpeg options, for example to select a hardware encoder.
  # options: -c:v h264_nvenc -preset p4 -cq 20

streams:
  # Outgoing streams, sent for as long as the show runs. The first example has the lowest latency.
  # The `default` audio input may be a microphone, so it is streamed only if the stream has `sound: true`.
  # - { to: "udp://127.0.0.1:9100?pkt_size=1316", sound: false }
  # - { to: "rtmp://127.0.0.1/live/key", size: 1280x720, fps: 30, bitrate: 4500 }
  # - /dev/video10

shaders:
  # Folders of ISF and WGSL files. Setlists can use these files without a path.
  # A WGSL file here replaces the embedded effect of the same name.
  # - ~/ISF

setlists:
  # Setlists that /setlist/go can switch to: files, or names of embedded setlists. They are loaded at start-up.
  # - setlists/club.yaml
  # - ambient

post:
  # The master bus: stages that follow every setlist's own, at /master/fx/ID/…. All of these start switched off.
  # The controller profiles have the five punch-ins on pads. Three are on while held, and two are hits: see `signals`.
  - stutter: { enabled: false, beats: 0.5 }
  - zoom: { id: zoom_hit, mix: 0, amount: 0.4 }
  - invert: { enabled: false }
  - solid: { id: flash, mix: 0, color: "#ff2d78", blend: screen }
  - strobe: { enabled: false }
  # The logo and the name come last, so that the punch-ins leave them readable.
  # For an image as the logo, write `image: { id: logo, file: logo.png, scale: 0.15, anchor: top_right }` instead.
  - text: { id: logo, enabled: false, text: AFTERIMAGE, size: 0.05, tracking: 0.2, anchor: top_right, y: -0.04, backing: black }
  # Send the next artist's name to /master/fx/name/text.
  - text: { id: name, enabled: false, text: Artist name, size: 0.11, anchor: bottom_left, y: 0.06, backing: black, fade: 0.5 }

signals:
  # Signals for the master bus. /envelope/zoom_hit and /envelope/flash fire these two.
  zoom_hit: { envelope: { decay: { beats: 0.75 } } }
  flash: { envelope: { decay: { beats: 0.75 } } }

modulate:
  # A stage whose mix is 0 is off, so each hit runs only until its envelope ends.
  - { from: zoom_hit, to: /master/fx/zoom_hit/mix }
  - { from: flash, to: /master/fx/flash/mix }

# The palette that every scene takes: the name of a built-in one, one of `palettes`, or a list of colours.
# palette: ember
palettes:
  # Palettes of your own for `palette` and /master/palette, from dark to light.
  # label: [black, "#3a0ca3", "#ff2d78", "#ffe8d6"]

transitions:
  # Further choices for /scene/transition. For an ISF transition, write `isf: { file: Doorway.fs }`.
  # - wipe: { id: soft_wipe, softness: 0.6 }
