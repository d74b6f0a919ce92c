string state       # disconnected, disarmed, armed or stopped (the latched emergency stop)
string reason      # of the last stop
uint64 throw_id    # of the last request carried out
string throw_result  # thrown, empty, refused, or unknown if the reply was lost
