name: Game
description: Seven rounds of four feeds. Return all four to win the point.
feeds_per_minute: 40
feeds:
  - {side: middle, depth: medium, spin: none}
  - {side: forehand, depth: long, spin: top}
  - {side: backhand, depth: medium, spin: top}
  - {side: forehand, depth: medium, speed: slow, spin: back}
