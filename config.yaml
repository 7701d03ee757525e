# The venue and the rig. Afterimage reads config.yaml from the working folder, or the file named
# with --config. Every key is optional, and flags override them. Remove a "# " to use a line.
version: 1

output:
  # A number from `afterimage devices`, or part of a name. The default is the primary monitor.
  # monitor: 2
  # fullscreen: true
  # The canvas, which the window scales and letterboxes. The default is the monitor's size.
  # size: 1920x1080

osc:
  # UDP. "0.0.0.0:9000" lets in a tablet, and anyone else on the network. `off` listens nowhere.
  # listen: "127.0.0.1:9000"
  # Where changed values and signals are sent, and how many times a second.
  # send: ["127.0.0.1:9002"]
  # rate: 30
  # Beside this computer, only these may play, learn and save. Without the list anyone may play, and nobody else save.
  # senders: [192.168.1.20]
  # Mappings for every setlist. A setlist's own mapping of the same address wins.
  # mappings:
  #   - { address: /1/fader1, to: /master/trails }

http:
  # The control page and OSCQuery. "0.0.0.0:9001" lets in a tablet that has the link from the log. `off` serves neither.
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

shaders:
  # Folders of ISF and WGSL files, which setlists can then name without a path.
  # - ~/ISF

setlists:
  # Files, or the names of embedded setlists, for /setlist/go. They are loaded at the start.
  # - club
  # - ambient
