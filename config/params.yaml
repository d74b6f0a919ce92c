# Copy this file, change what you need, and pass it as params_file:=FILE or --params FILE.
# The values are the defaults. docs/reference.md describes these and the rest.
/**/camera:
  ros__parameters:
    width: 1280
    height: 720
    rate_hz: 60.0
    exposure_ms: 0.0
    camera_info: ""
/**/table:
  ros__parameters:
    file: ""
    launcher_side: ""
/**/detector:
  ros__parameters:
    model: ""
    device: cpu
    min_score: 0.15
    crops_per_s: 140
/**/tracker:
  ros__parameters:
    noise_balls: 0.15
    min_match: 0.15
    coast_s: 0.2
    hidden_s: 0.5
/**/scoring:
  ros__parameters:
    mode: ''
    feeds_per_round: 4
    rounds: 7
    best_of: 5
    player: Player
    opponent: Opponent
/**/launcher:
  ros__parameters:
    port: ""
    quiet_s: 1.5
    maestro_channels: [0, 1, 2, 3, 4]
    maestro_wheel_us: [1000, 1600]
    maestro_pan_us: [1200, 1800]
    maestro_tilt_us: [1200, 1800]
    maestro_feeder_us: [1000, 2000]
    maestro_stroke_s: 0.25
/**/drill:
  ros__parameters:
    drill: game
    folder: ""
    left_handed: false
/**/scoreboard:
  ros__parameters:
    host: 127.0.0.1
    port: 8080
/**/foxglove:
  ros__parameters:
    port: 8765
/**/sim:
  ros__parameters:
    seed: 1
    width: 1280
    height: 720
    rate_hz: 60.0
    view: standard
    skill: 0.75
    weak_side: 0
    hidden_aim: false
