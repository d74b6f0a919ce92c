name: Backhand
description: Steady topspin to the backhand.
feeds_per_minute: 50
feeds:
  - {side: backhand, depth: long, spin: top, scatter_m: 0.08}
