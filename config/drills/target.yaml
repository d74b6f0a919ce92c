name: Target practice
description: Forehands across the table into the far corner.
feeds_per_minute: 40
feeds:
  - {side: forehand, depth: medium, spin: top, scatter_m: 0.05}
target: {side: backhand, depth: long, radius_m: 0.35}
