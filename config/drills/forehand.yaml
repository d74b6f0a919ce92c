name: Forehand
description: Steady topspin to the forehand.
feeds_per_minute: 50
feeds:
  - {side: forehand, depth: long, spin: top, scatter_m: 0.08}
