# What one partner looks at. It holds until their next Look, so send one on each change.

uint8 UNKNOWN=0  # who was not set: the look is ignored
uint8 SELF=1     # the agent that the model stands for
uint8 PARTNER=2  # the other one

std_msgs/Header header                 # when the look began, or when that became known
uint8 who                              # one of the constants above
string object_id                       # an object, "face" for the other's face, or empty for neither
string instance_id                     # which of several objects with that id; may be empty
builtin_interfaces/Duration valid_for  # after this, where they look is unknown; zero for no limit
