# One ball in flight, in the table frame, at the stamp of the array that holds it.
uint64 id                       # as `ball` in Contact, Bounce and Trajectory
geometry_msgs/Point position    # m
geometry_msgs/Vector3 velocity  # m/s
geometry_msgs/Vector3 spin      # rad/s, by the right-hand rule
float64[81] covariance          # of position, velocity and spin, row by row
float64 probability             # that it is a ball
builtin_interfaces/Time last_seen
Prediction bounce               # its next bounce on the table
Prediction crossing             # of the end line that it is flying toward
