# Where and when a ball will get somewhere, unless it is hit first.
bool expected                   # false if it will not; the other fields are then unset
builtin_interfaces/Time time
float64 time_sigma_s            # one standard deviation
geometry_msgs/Point position    # m, of the ball's centre
geometry_msgs/Vector3 velocity  # m/s, on arriving
float64[9] covariance           # of the position, row by row
