# The call on one feed, in the table frame. Unknown numbers are NaN and unknown words empty.
# Sent again whenever it changes.
string VALID=valid
string INCORRECT_LANDING=incorrect_landing
string OUT=out
string MISS=miss

string FAILURE_NET=net
string FAILURE_LONG=long
string FAILURE_WIDE=wide
string FAILURE_SHORT=short

string SPIN_TOP=top
string SPIN_BACK=back
string SPIN_FLAT=flat

std_msgs/Header header               # stamped with what decided the call
uint32 id                            # from 1, and never changes: the latest message with an id holds
uint32 index                         # in the session, from 0; it moves when an earlier call is removed
uint32 round                         # from 1
builtin_interfaces/Time feed_time
string outcome
string failure
geometry_msgs/Point landing          # m
geometry_msgs/Vector3 landing_sigma  # m, one standard deviation
geometry_msgs/Point feed_landing     # m
float64 speed_mps                    # off the racket
float64 net_clearance_m
string spin
bool close_call                      # within its uncertainty of a line
float64 confidence                   # the probability that the outcome is right; 1 once a person has said so
bool unsure                          # the confidence is below 0.9
string corrected_from                # the system's own outcome, if a person changed it
bool removed                         # a person took this call out, and it counts for nothing
