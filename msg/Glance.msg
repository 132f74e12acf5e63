# Where the robot's head turns, and why. One is sent at each turn. From these, synchrony tells the
# partner's answers to the robot from the robot's following of the partner.

uint8 UNKNOWN=0  # no purpose was set
uint8 FACE=1     # to the partner's face, or to where it is expected
uint8 FOLLOW=2   # to what the partner looks at
uint8 BID=3      # to an object drawn at random, to see whether the partner follows
uint8 TARGET=4   # to an object that the robot is about to take
uint8 TABLE=5    # to the table, so that its camera sees the objects

std_msgs/Header header                     # when the turn began
uint8 purpose                              # one of the constants above
string object_id                           # the object looked at, if any
string instance_id                         # which of several objects with that id; may be empty
string[] alternatives                      # of a bid: the others that were as likely to be drawn
builtin_interfaces/Duration hides_partner  # how long its camera will not see the partner; or zero
