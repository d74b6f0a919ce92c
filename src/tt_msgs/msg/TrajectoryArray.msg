# The flights that ended by this frame. Sent at once when there are any, and otherwise at 10 Hz.
std_msgs/Header header
float64 time_s     # s, on the clock of DetectionArray.time_s
float64 settled_s  # s, no flight still to come starts before this
bool interrupted   # what follows cannot be joined to this: a gap, a new table or a restart
bool last          # the source has ended
Trajectory[] trajectories
