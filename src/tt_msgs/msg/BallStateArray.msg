# One for every frame in which the table is known, with that frame's stamp.
std_msgs/Header header
string launcher_side  # the end of the table at +x; see Table
BallState[] balls     # one for each ball now in flight
