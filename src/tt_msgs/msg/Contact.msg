# Where one of a ball's flights ends or the next begins, in the table frame. The stamp is its moment.
string LAUNCH=launch  # first seen leaving the launcher
string TOSS=toss      # first seen going mostly up or down
string APPEAR=appear  # first seen anywhere else
string RACKET=racket
string TABLE=table
string NET=net
string DROP=drop      # falls past the table's plane and touches nothing
string FLOOR=floor
string VANISH=vanish  # is not seen again

std_msgs/Header header
uint64 ball
string kind
geometry_msgs/Point position    # m
geometry_msgs/Vector3 sigma     # m, one standard deviation of the position
geometry_msgs/Vector3 velocity  # m/s: on leaving, for a ball that is first seen or is hit; otherwise on arriving
float64 probability
bool seen                       # false where it was hidden and follows from the flight
