name: Random
description: Any place, speed and spin.
feeds_per_minute: 45
order: random
feeds:
  - {side: forehand, depth: long, speed: fast, spin: heavy top, scatter_m: 0.15}
  - {side: backhand, depth: long, spin: top, scatter_m: 0.15}
  - {side: middle, depth: medium, scatter_m: 0.3}
  - {side: forehand, depth: short, speed: slow, spin: back, scatter_m: 0.1}
  - {side: backhand, depth: medium, speed: slow, spin: back, scatter_m: 0.15}
