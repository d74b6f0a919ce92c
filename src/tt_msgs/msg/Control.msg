# One control of a launcher, as its driver declares it.
string TOP_WHEEL=top_wheel
string BOTTOM_WHEEL=bottom_wheel
string SPEED=speed
string SPIN=spin
string PAN=pan
string TILT=tilt
string NO_EFFECT=none  # aiming leaves it at its usual value

string name
string effect
float64 lowest
float64 highest
float64 usual  # its value when a throw does not name it
