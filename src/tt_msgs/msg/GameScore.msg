# How a game ended.
uint32[2] points  # of players 0 and 1
