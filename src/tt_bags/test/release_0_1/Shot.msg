# The call on one feed. Unknown numbers are NaN and unknown words empty. Sent again if corrected.
std_msgs/Header header      # stamped with what decided the call
uint32 index                # in the session, from 0
uint32 round                # from 1
builtin_interfaces/Time feed_time
string outcome              # valid, incorrect_landing, out or miss
string failure              # net, long, wide or short
float64[2] landing_m        # x and y in the table frame
float64[2] landing_sigma_m
float64[2] feed_landing_m
float64 speed_mps           # off the racket
float64 net_clearance_m
string spin                 # top, back or flat
bool close_call             # within its uncertainty of a line
string corrected_from       # the system's own call, if a person changed it
