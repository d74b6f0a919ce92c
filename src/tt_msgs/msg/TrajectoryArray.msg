# The flights and contacts that became final with this frame. Sent at once when there are any, and otherwise at 10 Hz.
std_msgs/Header header
float64 time_s     # s, on the clock of DetectionArray.time_s
float64 settled_s  # s, no contact still to come is earlier
bool interrupted   # what follows cannot be joined to this: a gap, a new table or a restart
bool last          # the source has ended
Trajectory[] trajectories
Contact[] contacts  # each ball's are in the order of time
