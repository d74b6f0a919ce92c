# Sent at every change, and twice a second.
string DISCONNECTED=disconnected
string DISARMED=disarmed
string ARMED=armed
string STOPPED=stopped  # the latched emergency stop

string THROW_THROWN=thrown
string THROW_EMPTY=empty
string THROW_REFUSED=refused
string THROW_UNKNOWN=unknown  # the launcher's reply was lost

string state
string reason    # why it is not armed, unless it was asked not to be
uint64 throw_id  # of the last request carried out
string throw_result
Control[] controls
