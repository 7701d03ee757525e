# The venue and the rig. Afterimage reads config.yaml from the working folder, or the file named
# with --config. Every key is optional, and flags override them. Remove a "# " to use a line.
# A running show loads it again when it is saved.
version: 1

output:
  # A number from `afterimage devices`, or part of a name there. The default is the primary monitor.
  # monitor: 2
  # fullscreen: true
  # The canvas, which the window scales and letterboxes. The default is the monitor's size.
  # size: 1920x1080
  # The guard calms flashing that can cause seizures. The governor lowers the canvas while the GPU cannot keep up.
  # flash_guard: true
  # governor: false
  # For a projector behind the screen, on a mirror or on its side: `horizontal`, `vertical` or `both`, and degrees.
  # flip: horizontal
  # rotate: 90
  # Where the picture's corners lie in the window, clockwise from the top left. P shows a test pattern.
  # corners: [[0.05, 0], [1, 0], [1, 1], [0, 1]]
  # The part of the canvas that the window shows: left, top, width and height.
  # region: [0, 0, 0.5, 1]
  # Further windows, each with its own monitor, fullscreen, flip, rotate, corners and region.
  # windows:
  #   - { monitor: 3, region: [0.5, 0, 0.5, 1] }

osc:
  # UDP. "0.0.0.0:9000" lets in a tablet, and anyone else on the network. `off` listens nowhere.
  # listen: "127.0.0.1:9000"
  # Where changed values and signals are sent, and how many times a second.
  # send: ["127.0.0.1:9002"]
  # rate: 30
  # Beside this computer, only these may play, learn, save and record. Without the list others may only play.
  # senders: [192.168.1.20]
  # Mappings for every setlist. A setlist's own mapping of the same address wins.
  # mappings:
  #   - { address: /1/fader1, to: /master/trails }

http:
  # The control page and OSCQuery. "0.0.0.0:9001" lets in a tablet that has the link from the log. `off` serves neither.
  # Without that link's token, OSCQuery obeys only those to whom OSC is open.
  # listen: "127.0.0.1:9001"

audio:
  # One of `default`, `off`, part of a name from `afterimage devices`, or a sound file to play.
  # input: default
  # The channels to mix, counted from 1. The default is all. A desk feed often arrives on 3 and 4.
  # channels: [3, 4]
  # A trim, and the level under which sound counts as silence, in decibels.
  # gain: 0
  # gate: -60
  # The seconds by which `bpm: auto` brings the beat forward. Raise it if the picture is late in the room.
  # latency: 0

midi:
  # One of `all`, `off`, or parts of names from `afterimage devices`, like [nanoKONTROL2, APC].
  # ports: all
  # A controller with an embedded profile is known by its port's name, unless this is `off`.
  # A profile that is named here, embedded or a file of your own, holds for any port.
  # profile: nanokontrol2
  # Mappings for every setlist. A setlist's own mapping of the same control wins.
  # mappings:
  #   - { cc: 7, to: /master/brightness }
  #   - { cc: 23, to: /fx/decay/half_life, range: [0.05, 4] }
  #   - { cc: 45, to: /master/blackout, mode: toggle }

cameras:
  # Names for setlists to use. The first is also `default`. See `afterimage devices`.
  # stage: /dev/video0
  # crowd: { device: Cam Link, size: 1280x720, fps: 60 }

record:
  # For recordings that are started without --record. The default is your videos folder, or else the working one.
  # folder: ~/Videos
  # One of `mkv`, `mp4`, `mov` and `webm`.
  # format: mkv
  # fps: 30
  # Further options for FFmpeg, such as a hardware encoder.
  # options: -c:v h264_nvenc -preset p4 -cq 20

streams:
  # Each is sent for as long as the show runs. The first has the least delay.
  # While the input is `default`, which may be a microphone, a stream is silent unless it has `sound: true`.
  # - { to: "udp://127.0.0.1:9100?pkt_size=1316", sound: false }
  # - { to: "rtmp://127.0.0.1/live/key", size: 1280x720, fps: 30, bitrate: 4500 }
  # - /dev/video10

shaders:
  # Folders of ISF and WGSL files, which setlists can then name without a path.
  # A WGSL file with the name of an embedded effect takes its place.
  # - ~/ISF

setlists:
  # Files, or the names of embedded setlists, for /setlist/go. They are loaded at the start.
  # - setlists/club.yaml
  # - ambient
