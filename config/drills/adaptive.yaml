name: Adaptive
description: Feeds more where you fail, at the pace at which you return seven in ten.
feeds_per_minute: 40
order: adaptive
success: 0.7
count: 60
feeds:
  - {side: forehand, depth: long, spin: top, scatter_m: 0.08}
  - {side: backhand, depth: long, spin: top, scatter_m: 0.08}
  - {side: middle, depth: long, spin: top, scatter_m: 0.08}
  - {side: forehand, depth: 0.65, speed: slow, scatter_m: 0.08}
  - {side: backhand, depth: 0.65, speed: slow, scatter_m: 0.08}
