# Sent at every change, and twice a second.
string state       # disconnected, disarmed, armed or stopped (the latched emergency stop)
string reason      # why it is not armed, unless it was asked not to be
uint64 throw_id    # of the last request carried out
string throw_result  # thrown, empty, refused, or unknown if the reply was lost
