# One object that the scene follows.

uint8 UNKNOWN=0  # no state was set
uint8 IN_VIEW=1  # it is seen, and lies still
uint8 HIDDEN=2   # it is outside the camera's view or behind something, and taken to lie where it was
uint8 MOVED=3    # it is seen elsewhere, and has yet to lie still
uint8 HELD=4     # a hand has it
uint8 GONE=5     # its place is in view, and empty; it is listed for a moment longer

string instance_id          # the same for as long as this object is followed
string object_id            # its class, which beliefs are kept by
geometry_msgs/Pose pose     # its centre, in the frame of the list
geometry_msgs/Vector3 size  # its edges in metres; zero if unknown
uint8 state                 # one of the constants above
float64 claim               # the probability that the partner is going for it; NaN if unknown
