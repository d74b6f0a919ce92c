# The flights and contacts that became final with this frame. Sent at once when there are any, and otherwise at 10 Hz.
std_msgs/Header header
builtin_interfaces/Time time     # on the clock of DetectionArray.time, as are all the times in here
builtin_interfaces/Time settled  # no contact still to come is earlier
bool interrupted                 # what follows cannot be joined to this: a gap, a new table or a restart
bool last                        # the source has ended
string launcher_side             # the end of the table at +x; see Table
Trajectory[] trajectories
Contact[] contacts               # each ball's are in the order of time
