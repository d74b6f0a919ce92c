name: Falkenberg
description: Backhand, step around for a forehand from the same corner, then a wide forehand.
feeds_per_minute: 48
count: 36
feeds:
  - {side: backhand, depth: long, spin: top}
  - {side: backhand, depth: long, spin: top}
  - {side: wide forehand, depth: long, spin: top}
